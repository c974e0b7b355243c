#include "view/server.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include "support/interrupt.hpp"
#include "view/page.hpp"

namespace cordon::view {
namespace {

constexpr const char* loopback_address = "127.0.0.1";
constexpr std::size_t max_request_size = std::size_t{1} << 20;
constexpr int forbidden_status = 403;

/// Returns the port that `server` is bound to.
int bind_server(httplib::Server& server, int port) {
  if (port == 0) {
    if (const int free_port = server.bind_to_any_port(loopback_address); free_port >= 0) return free_port;
  } else if (server.bind_to_port(loopback_address, port)) {
    return port;
  }
  throw Error(fmt::format("cannot listen on the port {}", port), "leave --port out to take a free one");
}

}  // namespace

void serve_viewer(ViewerSession& session, const std::string& machine_name, int port,
                  const std::function<void(const std::string&)>& on_ready) {
  httplib::Server server;
  // The library's default options would share a port that is already in use.
  server.set_socket_options([](int socket) {
    const int is_enabled = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &is_enabled, sizeof is_enabled);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
  });
  const int bound_port = bind_server(server, port);
  std::random_device random;
  const std::string token = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());

  server.set_payload_max_length(max_request_size).set_keep_alive_timeout(1).set_tcp_nodelay(true);
  server.set_default_headers({{"Cache-Control", "no-store"}, {"X-Frame-Options", "DENY"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const std::string host = request.get_header_value("Host");
    const bool is_local =
        host == fmt::format("{}:{}", loopback_address, bound_port) || host == fmt::format("localhost:{}", bound_port);
    if (is_local && request.get_param_value("token") == token) return httplib::Server::HandlerResponse::Unhandled;
    response.status = forbidden_status;
    response.set_content("Open the address that 'cordon view' printed.\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get("/", [&](const httplib::Request& /*unused*/, httplib::Response& response) {
    response.set_content(render_page({{"live", true}, {"machine", machine_name}}), "text/html; charset=utf-8");
  });
  std::mutex session_mutex;
  server.Post("/([a-z]+)", [&](const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(session_mutex);
    response.set_content(serialize_json(session.handle_request(request.matches[1], request.body)), "application/json");
  });

  const std::jthread listener([&] { server.listen_after_bind(); });
  on_ready(fmt::format("http://{}:{}/?token={}", loopback_address, bound_port, token));
  // stop() has no effect until the server is running.
  while (!is_interrupted() || !server.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  server.stop();
}

}  // namespace cordon::view
