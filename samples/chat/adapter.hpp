#pragma once

#include "cordon_test.hpp"
#include "server.hpp"

// Where the model has a User, this has the id that the server invented.
class Chat {
 public:
  Server::Id Join() { return server_.join(); }
  void Leave(Server::Id user) { server_.leave(user); }
  void Post(Server::Id sender, const std::string& text) { server_.post(sender, text); }

 private:
  Server server_{[](Server::Id receiver, Server::Id sender, const std::string& text) {
    cordon::emit("Received", receiver, sender, text);
  }};
};
