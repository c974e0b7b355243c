// This is our own small model for Microsoft's Conflict.cord.

#include <cordon/model.hpp>
#include <optional>

enum class RequestType : std::uint8_t { ExclusiveLock, Lease, UncommitedDelete, Delete, Write, Read };

// NOLINTNEXTLINE(readability-identifier-naming): the script's Scope names it
namespace Microsoft::Protocols::TestSuites::FileSharing::SMB2Model::Model::Conflict {

struct Server {
  bool prepared = false;
  std::optional<std::pair<RequestType, RequestType>> requests;

  void Preparation() { prepared = true; }
  void ConflictRequest(RequestType first, RequestType second) { requests = {first, second}; }
  void ConflictResponse(bool& granted, bool& lease_break) {
    const RequestType first = requests.value_or(std::pair(RequestType::Read, RequestType::Read)).first;
    granted = first != RequestType::ExclusiveLock;
    lease_break = first == RequestType::Lease;
    requests.reset();
  }

  bool Allows(RequestType first, RequestType second) const {
    const bool is_excluded = first == RequestType::UncommitedDelete && second == RequestType::Lease;
    return prepared && !requests && second != RequestType::UncommitedDelete && !is_excluded;
  }
  bool Asked() const { return requests.has_value(); }
};

}  // namespace Microsoft::Protocols::TestSuites::FileSharing::SMB2Model::Model::Conflict

using Microsoft::Protocols::TestSuites::FileSharing::SMB2Model::Model::Conflict::Server;

CORDON_ENUM(RequestType, ExclusiveLock, Lease, UncommitedDelete, Delete, Write, Read);
CORDON_FIELDS(Server, prepared, requests);
CORDON_MODEL(Server, cordon::rule<&Server::Preparation>("Preparation()"),
             cordon::rule<&Server::ConflictRequest>("ConflictRequest(first, second)").when<&Server::Allows>(),
             cordon::event<&Server::ConflictResponse>("ConflictResponse(granted, lease_break)").when<&Server::Asked>());
