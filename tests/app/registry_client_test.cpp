#include "app/registry/registry_client.h"

#include <gmock/gmock.h>

#include <array>
#include <cstdio>

#include "base/text.h"
#include "support/test_warehouse.h"

namespace drumlin::app {
namespace {

using namespace std::string_view_literals;

TEST(RegistryClient, FetchesAFramesSchemaAndItsReferences) {
  // NOLINTNEXTLINE(bugprone-command-processor): the test's own command
  std::unique_ptr<FILE, int (*)(FILE*)> server(popen("python tests/app/serve_schemas.py", "r"),
                                               pclose);
  std::array<char, 100> url{};
  ASSERT_NE(std::fgets(url.data(), url.size(), server.get()), nullptr);
  RegistryClient client{std::string(trim(url.data()))};
  const auto decoded = [&](const contract::Frame& frame) {
    std::string out;
    contract::decode_frame(frame, *contract::read_schema(client.definition(frame.id)), out);
    return out;
  };
  const contract::Frame by_id = contract::read_frame("\0\0\0\0\x07\0\x0a\x02\x08\x05"sv);
  const contract::Frame by_guid = contract::read_frame(
      "\x0a\x02\x08\x06",
      "\x01\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff\0"sv);

  EXPECT_EQ(decoded(by_id), "{\"home\":{\"zip\":5}}\n");
  EXPECT_EQ(decoded(by_guid), "{\"home\":{\"zip\":6}}\n");
  EXPECT_EQ(error_of([&] { client.definition(8); }).code(), "registry.not-found");
  server.reset();
  EXPECT_EQ(error_of([&] { client.definition(8); }).retry(), Retry::may_help);
}

}  // namespace
}  // namespace drumlin::app
