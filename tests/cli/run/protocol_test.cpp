#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Returns a shell command that starts a process in another session, as a browser does, and records the process ids.
std::string make_orphan_command(const TemporaryDirectory& directory) {
  return "setsid sleep 300 > /dev/null & echo $! $$ >> " + directory / "pids" + "; ";
}

void check_processes_ended(const TemporaryDirectory& directory) {
  CHECK_FALSE(read_file(directory / "pids").empty());
  CHECK(run_shell("for pid in $(cat " + directory / "pids" + "); do kill -0 $pid 2> /dev/null && echo $pid; done")
            .output.empty());
}

}  // namespace

TEST_CASE("an adapter that exits, violates the protocol or times out gets a clear message, and leaves no process") {
  const std::string handshake = "read line; echo '{}'; read line; ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"echo oops >&2; exit 7", "at the start: the adapter exited with status 7\n  the system printed:\n  | oops"},
      {handshake + "kill -SEGV $$", "the adapter crashed (segmentation fault)"},
      {handshake + "echo hello; cat", "the adapter wrote 'hello', which is not a JSON object"},
      {handshake + "echo '{}'; cat", "'{}' has no \"result\""},
      {handshake + R"(echo '{"result": "x"}'; cat)", "Keys(): expected [], got \"x\""},
      {handshake + R"(echo '{"error": "no database"}'; cat)", "the adapter says: no database"},
      {handshake + R"(echo '{"event": "Boo"}'; cat)", "is no event of the script"},
      {handshake + R"(echo '{"throw": "x"}'; cat)", "unknown member \"throw\"; did you mean 'throws'?"},
      {"yes '{}'", "when nothing was asked"},
      {"cat /dev/zero", "floods its output"},
      {"yes >&2", "hangs while it started"},
      {handshake + "sleep 300", "hangs in Keys: no answer in 1 s"}};
  for (const auto& [adapter, message] : cases) {
    const TemporaryDirectory directory;
    const CommandResult run = run_cordon({"run", get_sample_path("bst"), "FourNodes", "--timeout", "1", "--adapter",
                                          make_orphan_command(directory) + adapter});
    INFO(adapter);
    CHECK(run.exit_status == 1);
    CHECK_THAT(run.output, Contains(message));
    CHECK(run.output.size() < 10'000);
    check_processes_ended(directory);
  }
  const CommandResult missing_adapter = run_cordon({"run", get_sample_path("bst"), "--adapter", "no-such-adapter"});
  CHECK(missing_adapter.exit_status == 2);
  CHECK_THAT(missing_adapter.output, Contains("cannot start the adapter 'no-such-adapter'"));
}

TEST_CASE("no process outlives SIGINT or SIGKILL") {
  for (const std::string signal : {"INT", "KILL"}) {
    for (const char* mode : {"--jobs 2", "--on-the-fly"}) {
      const TemporaryDirectory directory;
      const CommandResult run =
          run_shell("set -m; cordon run " + get_sample_path("bst") + " Keys0To2 " + mode + " --adapter '" +
                    make_orphan_command(directory) + "sleep 300' & " + "until [ -s " + directory / "pids" +
                    " ]; do sleep 0.05; done; kill -" + signal + " -$!; wait $!; echo status $?; sleep 0.5");
      CHECK_THAT(run.output, Contains(signal == "INT" ? "status 3" : "status 137"));
      check_processes_ended(directory);
    }
  }
}

TEST_CASE("faults are found and shrunk through the adapter protocol") {
  const TemporaryDirectory rest(get_sample_path("rest"));
  rest.replace_in_file("service.py", "self.server.notes.pop(self.note(), None)", "self.server.notes.get(self.note())");
  const Json summary = run_and_read_summary({"run", rest.path, "--on-the-fly"}, 1);
  CHECK(summary["failures"][0]["shrunk"]["cord"] == "(Post(\"milk\")/Note(1); Delete(Note(1))/204) || Program");

  const TemporaryDirectory sqlite(get_sample_path("sqlite"));
  sqlite.replace_in_file("adapter.py", "\"ROLLBACK\"", "\"COMMIT\"");
  CHECK(run_and_read_summary({"run", sqlite.path, "--on-the-fly"}, 1)["failures"][0]["shrunk"]["steps"].size() == 3);
}

TEST_CASE("events are received through the adapter protocol") {
  const TemporaryDirectory directory;
  directory.write_file("chat.py", R"(import json, sys
for line in sys.stdin:
    request, answer = json.loads(line), {}
    if "reset" in request: members = []
    elif request["action"] == "Join": members.append({"id": len(members)}); answer = {"result": members[-1]}
    elif request["action"] == "Leave": members.remove(*request["args"])
    else:
        for member in members[int(sys.argv[1]):]:
            if member != request["args"][0]: print(json.dumps({"event": "Received", "args": [member, *request["args"]]}))
    print(json.dumps(answer), flush=True)
)");
  // This many of the first members receive no events.
  const auto run_chat = [&](const char* skipped_member_count) {
    return run_cordon({"run", get_sample_path("chat"), "--no-shrink", "--set", "QuiescenceTimeout=300", "--adapter",
                       "python3 " + directory / "chat.py " + skipped_member_count})
        .output;
  };
  CHECK_THAT(run_chat("0"), Contains("1 passed, 0 failed"));
  CHECK_THAT(run_chat("1"), Contains("expected Received(User(1), User(2), \"three\"), got no event in 300 ms"));
}
