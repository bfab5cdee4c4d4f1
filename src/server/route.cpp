#include "server/route.h"

namespace drumlin::server {

const Routes& all_routes() {
  static const Routes routes = [] {
    Routes all;
    all.append_range(service_routes());
    all.append_range(access_routes());
    all.append_range(plan_routes());
    all.append_range(feed_routes());
    all.append_range(monitor_routes());
    all.append_range(overview_routes());
    all.append_range(page_routes());
    all.append_range(registry_routes());
    return all;
  }();
  return routes;
}

}  // namespace drumlin::server
