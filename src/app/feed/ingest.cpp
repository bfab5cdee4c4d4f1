#include "app/feed/ingest.h"

#include "app/feed/file_intake.h"
#include "feed/files/line_source.h"
#include "feed/format.h"

namespace drumlin::app {

IngestResult ingest(Session& session, const FeedSettings& settings, const IngestRequest& request) {
  // A mistyped name should stop the command before any file is loaded.
  feed::make_format(settings);
  for (const std::string& file : request.files) feed::require_readable(file);

  Tally tally(settings.name, request);
  FeedTables tables(session, settings, request.adopt, tally);
  for (const std::string& file : request.files)
    load_file(tables, file, file == "-" ? "standard input" : file, request.again, request.stop);
  return tally.finish(session);
}

}  // namespace drumlin::app
