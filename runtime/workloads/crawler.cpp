// Crawls a synthetic site, a binary tree of pages, through a connection pool that sometimes fails.
#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "generator.hpp"
#include "workloads.hpp"

namespace workloads {
namespace {

using namespace corosize;

constexpr int kPages = 31;

struct Page {
  int id = 0;
  std::array<char, 700> html{};
};

struct Redirect {
  int to = 0;
};

struct Transport {
  virtual ~Transport() = default;
  virtual Task<std::uint32_t> handshake(std::uint32_t address) = 0;
};

struct PlainTransport final : Transport {
  Task<std::uint32_t> handshake(std::uint32_t address) override {
    co_await yield_now();
    co_return address;
  }
};

struct SecureTransport final : Transport {
  Task<std::uint32_t> handshake(std::uint32_t address) override {
    std::array<std::uint32_t, 64> key{address};
    for (int flight = 1; flight < 3; ++flight) {
      key[flight] = checksum(key.data(), sizeof key);
      co_await network_delay(10);
    }
    co_return key[2];
  }
};

Task<std::uint32_t> resolve(std::string host) {
  co_return co_await spawn_blocking([&host] { return checksum(host.data(), host.size()); });
}

Task<std::uint32_t> open_connection(int page) {
  std::unique_ptr<Transport> transport = std::make_unique<PlainTransport>();
  if (page % 2 == 0) transport = std::make_unique<SecureTransport>();
  const std::uint32_t address = co_await resolve("site" + std::to_string(page % 3));
  co_return co_await transport->handshake(address);
}

Task<bool> robots_allow(int page) {
  co_await consume_budget();
  co_return page != 0;
}

Task<std::variant<Page, Redirect>> download(int id, int attempt) {
  const auto [session, allowed] = co_await when_all(open_connection(id), robots_allow(id));
  expect(allowed && (id % 5 != 0 || attempt > 1), "connection reset");
  if (id < 0) co_return Redirect{-id};
  Page page{id};
  page.html.fill(static_cast<char>(session));
  co_return page;
}

Task<Page> fetch(int id) {
  for (;;) {
    const auto attempt = [id](int tried) { return download(id, tried); };
    const auto reply = co_await with_retries<std::variant<Page, Redirect>>(3, attempt);
    if (const Page* page = std::get_if<Page>(&reply)) co_return *page;
    id = std::get<Redirect>(reply).to;
  }
}

Generator<int> links_of(const Page& page) {
  if (2 * page.id > kPages) co_return;
  co_yield 2 * page.id;
  co_yield -(2 * page.id + 1);
}

// By value, as an indexer that outlived its caller would need it.
Task<std::uint32_t> index_page(Page page) {
  co_await yield_now();
  co_return checksum(page.html.data(), page.html.size());
}

Task<int> crawl(int id) {
  const Page page = co_await fetch(id);
  JoinHandle<std::uint32_t> indexed = spawn(index_page(page));
  std::vector<Task<int>> children;
  Generator<int> links = links_of(page);
  while (const std::optional<int> link = links.next()) children.push_back(crawl(*link));
  int pages = 1;
  const std::vector<int> counts = co_await when_all(std::move(children));
  for (const int count : counts) pages += count;
  co_await indexed;
  co_return pages;
}

}  // namespace

static Task<int> probe_sitemap() {
  const Page first = co_await fetch(1);
  const Page last = co_await fetch(kPages);
  co_return last.id - first.id + 1;
}

Task<> run_crawler() {
  JoinHandle<int> expected = spawn(probe_sitemap());
  const Labels phase("phase", "crawl");
  const int found = co_await with_labels(phase, crawl(1));
  const int listed = co_await expected;
  expect(found == listed, "pages were missed");
}

}  // namespace workloads
