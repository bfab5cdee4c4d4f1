// Commands that run the service, and say who may use it.
#include <fmt/format.h>

#include <cstdlib>

#include "cli/commands.h"
#include "present/service_json.h"
#include "server/serve.h"
#include "server/shown.h"

namespace drumlin::cli {
namespace {

std::string tokens_text(const app::TokenList& list) {
  if (list.tokens.empty()) return "There are no tokens. `drumlin token create` makes one.\n";
  std::vector<std::vector<GridCell>> rows;
  for (const state::Token& token : list.tokens) {
    const auto day = [](Instant at) { return format_instant(at).substr(0, 10); };
    rows.push_back({{token.name, Tone::strong},
                    {to_string(token.role)},
                    {fmt::format("made {} by {}", day(token.created_at), token.created_by)},
                    {token.revoked_at ? "revoked " + day(*token.revoked_at) : "", Tone::bad}});
  }
  return grid(rows, "");
}

struct Serve {
  server::ServeOptions options;
  std::optional<std::string> log_format;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("--listen", options.listen, "Where to listen (default: 127.0.0.1:8642)")
        ->option_text("HOST:PORT");
    command.add_option("--tls-cert", options.tls_cert, "Serve HTTPS with this PEM certificate")
        ->option_text("FILE");
    command.add_option("--tls-key", options.tls_key, "The certificate's key")->option_text("FILE");
    command.add_option("--log", log_format, "How the log is written (default: as --output)")
        ->option_text("text|json")
        ->check(CLI::IsMember({"text", "json"}));
  }

  Exit run(Context& context) const {
    const auto write =
        log_format.value_or(context.output) == "json" ? present::log_json : present::log_text;
    const auto log = [=](const app::LogLine& line) {
      print_error(write(line, system_now()) + "\n");
    };
    const auto announce = [&](const server::Started& started) {
      const std::string token = started.first_token ? started.first_token->secret : "";
      if (write == present::log_json) {
        app::LogLine line{.message = "serving", .fields = {{"url", started.url}}};
        if (!token.empty()) line.fields.emplace_back("token", token);
        return print(write(line, system_now()) + "\n");
      }
      const std::string told =
          token.empty() ? "" : fmt::format("Admin token, shown only this once: {}\n", token);
      print(fmt::format("{}Serving on {}\n", told, started.url));
    };
    const auto text = [](const server::Shown& shown) {
      return std::visit([](const auto& result) { return to_text(result); }, shown.result);
    };
    setenv("NO_COLOR", "1", 1);  // That text is for other terminals than this one.
    // No person proposes what the service does, so anyone may be its second person.
    setenv("DRUMLIN_USER", "drumlin serve", 0);
    const bool drained = server::serve(context.session(), options, {log, announce, text});
    return drained ? Exit::done : Exit::failed;
  }
};

struct TokenCommand {
  CLI::App* command = nullptr;
  std::string name;
  std::string role = "viewer";

  void declare(CLI::App& token, Context& /*context*/) {
    command = token.require_subcommand(1);
    const auto action = [&](const std::string& word, const std::string& summary) {
      return command->add_subcommand(word, summary)->group("ACTIONS");
    };
    CLI::App* create = action("create", "Make a token, and print it this once");
    create->add_option("NAME,--name", name, "Whose it is: approvals are recorded under it")
        ->required();
    create->add_option("--role", role, "What it may do (default: viewer)")
        ->option_text("viewer|producer|approver|admin");
    action("list", "The tokens, without their secrets");
    action("revoke", "End a token and its logins")
        ->add_option("NAME", name, "The token's name")
        ->required();
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    if (command->got_subcommand("create")) {
      const app::NewToken made = app::create_token(session, name, role);
      print((context.json() ? present::to_json(made) : made.secret) + "\n");
      return Exit::done;
    }
    const app::TokenList list =
        command->got_subcommand("list") ? list_tokens(session) : revoke_token(session, name);
    print(context.json() ? present::to_json(list) + "\n" : tokens_text(list));
    return Exit::done;
  }
};

}  // namespace

void add_service_commands(Commands& commands) {
  commands.add<Serve>({"serve",
                       "Run the feeds, the watcher and approved plans, with the API and dashboard",
                       {"serve", "serve --env prod --listen 0.0.0.0:8642 --log json"}});
  commands.add<TokenCommand>(
      {"token",
       "Create, list and revoke the service's tokens",
       {"token create ana --role approver", "token list", "token revoke ana"}});
}

}  // namespace drumlin::cli
