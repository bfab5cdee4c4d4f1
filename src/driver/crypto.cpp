#include "driver/crypto.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>

namespace drumlin::driver {
namespace {

using Bits = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string hex_of_bits(const Bits& bits) { return fmt::format("{:02x}", fmt::join(bits, "")); }

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL failed");
}

}  // namespace

std::string sha256(std::string_view bytes) {
  Bits hash{};
  require(SHA256(bytes_of(bytes), bytes.size(), hash.data()) != nullptr);
  return hex_of_bits(hash);
}

std::string hmac_sha256(std::string_view key, std::initializer_list<std::string_view> parts) {
  std::string message;
  for (const std::string_view part : parts) message += part;
  Bits code{};
  require(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(message),
               message.size(), code.data(), nullptr) != nullptr);
  return base64_encode({reinterpret_cast<const char*>(code.data()), code.size()});
}

std::string random_secret() {
  Bits bits{};
  require(RAND_bytes(bits.data(), bits.size()) == 1);
  return hex_of_bits(bits);
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes_of(bytes),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), bytes_of(text),
                                   static_cast<int>(text.size()));
  // OpenSSL gives a zero byte for each '='.
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace drumlin::driver
