#include "host/view/server.h"

#include <httplib.h>
#include <malloc.h>

#include <cerrno>
#include <cstring>

#include "host/system/fail.h"
#include "host/view/page_text.h"
#include "host/view/token.h"

namespace cutrace::view {
namespace {

constexpr const char* loopback = "127.0.0.1";

void refuse(httplib::Response& response, int status, const std::string& cause) {
  response.status = status;
  response.set_content(cause, "text/plain; charset=utf-8");
}

/// These are all the names that exist. None leads to the file system.
void answer(Session& session, std::string_view name, const httplib::Request& request, httplib::Response& response) {
  if (name.empty()) return response.set_content(page_html, "text/html; charset=utf-8");
  if (name == "page.css") return response.set_content(page_css, "text/css; charset=utf-8");
  if (name == "page.js") return response.set_content(page_js, "text/javascript; charset=utf-8");
  // httplib would compress JSON and text, which takes longer than sending them does.
  if (name == "scene") return response.set_content(session.scene(), "application/octet-stream");
  if (name != "frame") return refuse(response, 404, "There is no such page.");
  const std::optional<std::string> frame = session.frame(request.get_param_value("request"));
  if (frame) return response.set_content(*frame, "application/octet-stream");
  response.status = 204;
}

void configure(httplib::Server& server) {
  // The page may load nothing from elsewhere, run no script but its own, and tell its token to nobody.
  server.set_default_headers({{"Content-Security-Policy",
                               "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                               "img-src data:; frame-ancestors 'none'"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"}});
  // The default is SO_REUSEPORT, with which a second view on the same port would take half of the requests.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(1'000'000);  // A new connection costs a round trip through an SSH tunnel.
  server.new_task_queue = [] { return new httplib::ThreadPool(16); };  // Each open connection holds a thread.
}

}  // namespace

void serve(Session& session, int port, const std::function<void(int port, const std::string& url)>& ready) {
  // Large buffers go back to the system, or else each of the server's threads would keep a frame's worth.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  // The token is the path's first part, so that the page's relative links carry it.
  const std::string base = "/" + make_token() + "/";
  httplib::Server server;
  configure(server);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const std::string_view path = request.path;
    try {
      if (!matches_token(path.substr(0, base.size()), base)) {
        refuse(response, 403, "Open the whole address that 'cutrace view' printed. It is new at each start.");
      } else if (request.method != "GET") {
        refuse(response, 405, "Only GET is allowed.");
      } else {
        answer(session, path.substr(base.size()), request, response);
      }
    } catch (const std::exception& error) {
      refuse(response, 400, error.what());
    }
    return httplib::Server::HandlerResponse::Handled;
  });

  const int bound = port == 0 ? server.bind_to_any_port(loopback) : (server.bind_to_port(loopback, port) ? port : -1);
  if (bound < 0) fail("cannot listen on port {}: {}; choose another with --port", port, std::strerror(errno));
  ready(bound, fmt::format("http://{}:{}{}", loopback, bound, base));
  if (!server.listen_after_bind()) fail("cannot accept connections on port {}: {}", bound, std::strerror(errno));
}

}  // namespace cutrace::view
