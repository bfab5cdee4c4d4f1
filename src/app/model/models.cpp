#include "app/model/models.h"

#include <fmt/format.h>

#include <algorithm>
#include <expected>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "project/dbt_manifest.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

struct ModelFile {
  std::string name;
  fs::path path;
};

// A file itself, or the .sql files under a folder, in order. Hidden ones are editors' and tools'.
void add_sql_files(const fs::path& start, std::vector<fs::path>& files) {
  if (!fs::is_directory(start)) {
    if (fs::exists(start)) files.push_back(fs::absolute(start).lexically_normal());
    return;
  }
  std::vector<fs::path> found;
  for (auto entry = fs::recursive_directory_iterator(fs::absolute(start)); entry != end(entry);
       ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (lower(entry->path().extension().string()) == ".sql" && !entry->is_directory()) {
      found.push_back(entry->path().lexically_normal());
    }
  }
  std::ranges::sort(found);
  files.insert(files.end(), found.begin(), found.end());
}

// A model is named after its file; where two files share a name, after its path too.
std::vector<ModelFile> project_files(const project::Config& config) {
  std::vector<fs::path> paths;
  for (const fs::path& each : config.models) add_sql_files(config.root / each, paths);
  std::unordered_map<std::string, int> uses;
  for (const fs::path& path : paths) ++uses[path.stem().string()];

  std::vector<ModelFile> files;
  for (const fs::path& path : paths) {
    const bool shared = uses[path.stem().string()] > 1;
    const fs::path name =
        shared ? path.lexically_proximate(config.root).replace_extension() : path.stem();
    files.push_back({name.string(), path});
  }
  return files;
}

template <class Named>
const Named& find_named(const std::vector<Named>& all, const std::string& word) {
  const auto found = std::ranges::find(all, word, &Named::name);
  if (found != all.end()) return *found;
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Named& each : all) names.push_back(each.name);
  throw Error("usage.unknown-model", fmt::format("there is no model or file '{}'", word),
              suggestion(word, names));
}

std::vector<ModelFile> choose_files(const project::Config& config,
                                    std::span<const std::string> chosen) {
  std::vector<ModelFile> all = project_files(config);
  if (chosen.empty()) return all;
  std::map<fs::path, std::string> names;
  for (const ModelFile& file : all) names[file.path] = file.name;

  std::vector<ModelFile> files;
  for (const std::string& word : chosen) {
    std::vector<fs::path> paths;
    if (!std::ranges::contains(all, word, &ModelFile::name)) {
      add_sql_files(fs::exists(word) ? fs::path(word) : config.root / word, paths);
    }
    if (paths.empty()) files.push_back(find_named(all, word));
    for (const fs::path& path : paths) {
      files.push_back({names.contains(path) ? names[path] : path.stem().string(), path});
    }
  }
  return files;
}

ModelSet read_files(Session& session, std::span<const std::string> chosen) {
  const sql::SchemaMap schemas = session.schema_map();
  const fs::path here = fs::current_path();
  const Dialect& dialect = session.dialect();
  std::unordered_set<std::string> seen;
  std::vector<ModelFile> files = choose_files(session.config(), chosen);
  std::erase_if(files, [&](const ModelFile& file) { return !seen.insert(file.path).second; });

  std::vector<std::expected<sql::Model, Diagnostic>> read(files.size(),
                                                          std::unexpected(Diagnostic()));
  for_each_index(files.size(), [&](size_t at) {
    try {
      const fs::path shown = files[at].path.lexically_proximate(here);
      read[at] = sql::read_model(dialect, files[at].name, shown.string(),
                                 read_file(shown, sql::max_script_bytes), schemas);
    } catch (const Error& error) {
      read[at] = std::unexpected(error.diagnostic());
    }
  });
  ModelSet set;
  set.models.reserve(read.size());
  for (auto& each : read) {
    if (each) {
      set.models.push_back(std::move(*each));
    } else {
      set.errors.push_back(std::move(each.error()));
    }
  }
  return set;
}

// dbt writes its own tables, so each is planned as rows added to the relation, and never loaded.
ModelSet read_manifest(Session& session, std::span<const std::string> chosen) {
  const project::DbtManifest manifest = project::read_dbt_manifest(*session.options().dbt_manifest);
  if (manifest.dialect != &session.dialect()) {
    throw Error("usage.wrong-dialect",
                fmt::format("the manifest is for {}, but the warehouse is {}",
                            manifest.dialect->name(), session.dialect().name()),
                "give its --warehouse, or --schema and --dialect");
  }
  for (const std::string& word : chosen) find_named(manifest.models, word);

  ModelSet set;
  for (const project::DbtModel& node : manifest.models) {
    if (!chosen.empty() && !std::ranges::contains(chosen, node.name)) continue;
    try {
      set.models.push_back(sql::read_untagged_model(session.dialect(), node.name, node.file,
                                                    node.sql, node.relation));
      if (node.materialization.ends_with("view")) set.dbt_views.push_back(node.name);
    } catch (const Error& error) {
      set.errors.push_back(error.diagnostic());
    }
  }
  return set;
}

}  // namespace

ModelSet read_models(Session& session, std::span<const std::string> chosen) {
  return session.options().dbt_manifest ? read_manifest(session, chosen)
                                        : read_files(session, chosen);
}

}  // namespace drumlin::app
