#pragma once

#include "view/viewer_session.hpp"

namespace cordon::view {

/// Serves the live page on the loopback interface until Ctrl-C. If `port` is 0, it takes any free port. It rejects a
/// request that lacks the random token in the address, or has another Host header. Throws an Error if it cannot listen.
void serve_viewer(ViewerSession& session, const std::string& machine_name, int port,
                  const std::function<void(const std::string& address)>& on_ready);

}  // namespace cordon::view
