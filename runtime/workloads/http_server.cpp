// A web server and its clients, over channels in place of sockets.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace workloads::http {

using namespace corosize;

struct Socket {
  Sender<std::string> out;
  Receiver<std::string> in;
};

struct Request {
  char method[8];
  char path[120];
};

struct Response {
  int status = 0;
  std::string body;
};

Task<std::size_t> read_some(Socket& socket, char* buffer, std::size_t size) {
  const std::optional<std::string> packet = co_await socket.in.receive();
  co_return packet ? packet->copy(buffer, size) : 0;
}

Task<> write_all(Socket& socket, std::string bytes) {
  const bool sent = co_await socket.out.send(std::move(bytes));
  expect(sent, "the peer hung up");
}

Task<std::optional<Request>> read_request(Socket& socket) {
  char line[2048];
  const std::size_t length = co_await read_some(socket, line, sizeof line - 1);
  if (length == 0) co_return std::nullopt;
  line[length] = '\0';
  Request request{};
  expect(std::sscanf(line, "%7s %119s", request.method, request.path) == 2, "bad request line");
  co_return request;
}

Task<> write_response(Socket& socket, const Response& response) {
  std::ostringstream text;
  text << response.status << ' ' << response.body;
  co_await write_all(socket, text.str());
}

Task<bool> authorize(Request request) {
  co_await network_delay(30);
  co_return std::strcmp(request.path, "/admin") != 0;
}

Task<std::string> load_user(int id) {
  co_await network_delay(40);
  co_return "user" + std::to_string(id);
}

Task<std::vector<int>> load_orders(int user) {
  std::vector<int> orders;
  for (int page = 0; page < 3; ++page) {
    co_await network_delay(10);
    orders.push_back(user * 10 + page);
  }
  co_return orders;
}

Task<double> load_balance(int user) {
  co_await yield_now();
  co_return user * 1.5;
}

Task<Response> show_profile(int id) {
  auto [name, orders, balance] = co_await when_all(load_user(id), load_orders(id), load_balance(id));
  co_return Response{balance > 0 && orders.size() == 3 ? 200 : 500, name};
}

Task<Response> serve_file(std::string path) {
  std::array<char, 4096> block{};
  co_await spawn_blocking([&] { path.copy(block.data(), block.size()); });
  co_return Response{200, std::to_string(checksum(block.data(), block.size()))};
}

Task<Response> render_error(int status, bool verbose) {
  if (verbose) {
    char page[8192];
    std::snprintf(page, sizeof page, "<h1>%d</h1>", status);
    co_await yield_now();
    co_return Response{status, page};
  }
  co_return Response{status, "error"};
}

Task<Response> route(const Request& request) {
  const std::string_view path = request.path;
  const bool allowed = co_await authorize(request);
  if (!allowed) co_return co_await render_error(403, false);
  if (path == "/profile") co_return co_await show_profile(7);
  if (path.starts_with("/static/")) co_return co_await serve_file(std::string(path));
  co_return co_await render_error(404, true);
}

Task<> log_access(Sender<int> log, int status) { co_await log.send(status); }

Task<> serve_connection(Socket socket, Sender<int> log) {
  for (;;) {
    const std::optional<Request> request = co_await read_request(socket);
    if (!request) break;
    const ScopedLabels label("path", request->path);
    const Response response = co_await route(*request);
    co_await when_all(write_response(socket, response), log_access(log, response.status));
  }
}

Task<> accept_connections(Receiver<Socket> listener, Sender<int> log) {
  for (;;) {
    std::optional<Socket> socket = co_await listener.receive();
    if (!socket) break;
    spawn(serve_connection(std::move(*socket), log), Labels::current());
  }
}

Task<int> count_errors(Receiver<int> log) {
  int errors = 0;
  for (;;) {
    const std::optional<int> status = co_await log.receive();
    if (!status) co_return errors;
    errors += *status >= 400;
  }
}

class Client {
 public:
  Task<> connect(const Sender<Socket>& listener) {
    auto up = bounded_channel<std::string>(2);
    auto down = bounded_channel<std::string>(2);
    socket_ = Socket{std::move(up.sender), std::move(down.receiver)};
    Socket peer{std::move(down.sender), std::move(up.receiver)};
    co_await listener.send(std::move(peer));
  }

  Task<int> get(const char* path) {
    co_await write_all(socket_, std::string("GET ") + path);
    char reply[512] = {};
    co_await read_some(socket_, reply, sizeof reply - 1);
    co_return std::stoi(reply);
  }

 private:
  Socket socket_;
};

Task<> browse(Sender<Socket> listener) {
  Client client;
  co_await client.connect(listener);
  const int profile = co_await client.get("/profile");
  const int logo = co_await client.get("/static/logo");
  const int admin = co_await client.get("/admin");
  const int missing = co_await client.get("/missing");
  expect(profile == 200 && logo == 200 && admin == 403 && missing == 404, "wrong status");
}

}  // namespace workloads::http

corosize::Task<> workloads::run_http_server() {
  using namespace http;
  constexpr int kClients = 16;
  auto listener = bounded_channel<Socket>(4);
  auto log = bounded_channel<int>(8);
  JoinHandle<int> errors = spawn(count_errors(std::move(log.receiver)));
  spawn(accept_connections(std::move(listener.receiver), std::move(log.sender)), Labels::current());
  std::vector<JoinHandle<>> clients(kClients);
  for (auto& client : clients) client = spawn(browse(listener.sender));
  for (auto& client : clients) co_await client;
  listener.sender = {};
  const int logged = co_await errors;
  expect(logged == 2 * kClients, "wrong number of logged errors");
}
