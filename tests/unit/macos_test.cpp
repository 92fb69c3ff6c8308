// The parts of the core that only macOS uses.

#include "formatter/base/from_chars.h"
#include "plugin/runtime/strings.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

void expect_as_from_chars(std::string_view text) {
  double expected = 7;
  double found = 7;
  const auto wanted = std::from_chars(text.begin(), text.end(), expected);
  const auto result = from_chars_by_strtod(text, found);
  EXPECT_EQ(result.ec, wanted.ec) << text;
  EXPECT_EQ(result.ptr - text.data(), wanted.ptr - text.data()) << text;
  EXPECT_EQ(fmt::to_string(found), fmt::to_string(expected)) << text;
}

TEST(FromChars, StrtodAgreesWithTheStandardLibrary) {
  const std::vector<std::string> parts = {"",   " ",   "+",   "-",     "0",    "12",
                                          ".",  "5",   "e",   "e-320", "e999", "e-999",
                                          "x1", "inf", "NaN", "j",     ","};
  for (const std::string& first : parts) {
    for (const std::string& second : parts) {
      for (const std::string& third : parts)
        expect_as_from_chars(fmt::format("{}{}{}", first, second, third));
    }
  }
}

TEST(Libraries, ADylibIsFoundByItsNameOnLinux) {
  struct : FakeDebugger {
    std::vector<std::string> loaded_files() override {
      return {"/opt/lib.d/libopencv_core.5.0.0.dylib", "libc10.dylib", ".dylib"};
    }
  } debugger;
  EXPECT_TRUE(debugger.program().has_library("libopencv_core.so.5"));
  EXPECT_TRUE(debugger.program().has_library("libc10.so"));
  EXPECT_FALSE(debugger.program().has_library("libopencv_core.so.4"));
  EXPECT_FALSE(debugger.program().has_library("libc.so"));
}

std::string string_without_members(std::string bytes, char last) {
  bytes.resize(23);
  bytes += last;
  FakeDebugger debugger;
  debugger.store(0x1000, std::vector(bytes.begin(), bytes.end()));
  const TypePtr type = std::make_shared<Type>(Type::Kind::record, "std::string", 24);
  const auto text = read_libcxx_string({debugger.program(), {type, 0x1000}}, 100);
  return text ? *text : text.error().message;
}

TEST(LibcxxString, ItsLayoutIsNeverGuessed) {
  EXPECT_EQ(string_without_members("\4ab", 0), "ab");
  EXPECT_EQ(string_without_members("ab", 2), "ab");
  EXPECT_TRUE(string_without_members("\4ab", 3).ends_with("bytes that fit both"));
  EXPECT_TRUE(string_without_members("ab", 1).ends_with("bytes that fit neither"));
}

}  // namespace
}  // namespace tensorpeek
