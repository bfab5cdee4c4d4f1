# The layers, lowest first. docs/architecture.md says what each is for.
drumlin_layer(base SEES fmt::fmt
  USES nlohmann_json::nlohmann_json PkgConfig::xxhash simdjson::simdjson Threads::Threads)
drumlin_layer(schema SEES base)
drumlin_layer(batch SEES schema
  USES AdbcDriverManager::adbc_driver_manager_shared FastFloat::fast_float simdjson::simdjson)
drumlin_layer(dialect SEES schema)
drumlin_layer(driver SEES batch
  USES AdbcDriverManager::adbc_driver_manager_shared CURL::libcurl OpenSSL::Crypto
       PostgreSQL::PostgreSQL SQLite3::SQLite3 simdjson::simdjson Threads::Threads)
drumlin_layer(sql SEES dialect USES simdjson::simdjson)
drumlin_layer(contract SEES batch
  USES nlohmann_json::nlohmann_json simdjson::simdjson Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared)
drumlin_layer(feed SEES contract dialect driver
  USES AdbcDriverManager::adbc_driver_manager_shared ${ICONV_LIBRARY} simdjson::simdjson ZLIB::ZLIB
       zstd::libzstd_shared PkgConfig::rdkafka nlohmann_json::nlohmann_json)
drumlin_layer(plan SEES dialect)
drumlin_layer(warehouse SEES dialect driver USES simdjson::simdjson)
drumlin_layer(state SEES contract plan driver USES nlohmann_json::nlohmann_json simdjson::simdjson)
drumlin_layer(load SEES warehouse USES simdjson::simdjson Threads::Threads)
drumlin_layer(migrate SEES state load sql)
drumlin_layer(project SEES contract plan sql USES simdjson::simdjson tomlplusplus::tomlplusplus)
drumlin_layer(forge SEES driver USES nlohmann_json::nlohmann_json)
drumlin_layer(notify SEES project state USES nlohmann_json::nlohmann_json)
drumlin_layer(app SEES feed forge migrate notify USES Threads::Threads)
drumlin_layer(present SEES app nlohmann_json::nlohmann_json)
drumlin_layer(dashboard SEES base)
embed_pages()
drumlin_layer(server SEES dashboard present USES OpenSSL::SSL Threads::Threads)
drumlin_layer(cli SEES server USES CLI11::CLI11)

target_compile_definitions(cli PRIVATE CLI11_COMPILE DRUMLIN_VERSION="${PROJECT_VERSION}")
# These hold large libraries, which need not be compiled again when a neighbour changes.
set_source_files_properties(cli/cli11.cpp server/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(drumlin main.cpp)
target_link_libraries(drumlin PRIVATE cli)

# Opened on first use, from the same place beside bin/ as in an installation.
add_library(proto_module MODULE proto_module.cpp)
target_include_directories(proto_module PRIVATE $<TARGET_PROPERTY:contract,INCLUDE_DIRECTORIES>)
target_link_libraries(proto_module PRIVATE protobuf::libprotobuf)
set_target_properties(proto_module PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/drumlin)
add_dependencies(drumlin proto_module)
