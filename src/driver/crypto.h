// Hashes, signatures and secrets, through OpenSSL. All are safe on any thread.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace drumlin::driver {

/// As 64 hex digits.
std::string sha256(std::string_view bytes);
/// HMAC-SHA256 of the parts joined, in base64.
std::string hmac_sha256(std::string_view key, std::initializer_list<std::string_view> parts);
/// 256 random bits, as hex digits.
std::string random_secret();
/// Equality, in a time that does not tell where they differ.
bool same_secret(std::string_view a, std::string_view b);
std::string base64_encode(std::string_view bytes);
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace drumlin::driver
