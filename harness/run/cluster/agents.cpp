#include "harness/run/cluster/agents.hpp"

#include <fmt/format.h>

#include "harness/base/embedded.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/json/json_text.hpp"
#include "harness/model/result/codec.hpp"

namespace gpuvet {
namespace {

/// For the first answer, beyond any wait in a queue, and between two heartbeats.
constexpr double greeting_seconds = 40;
constexpr double silence_seconds = 40;
/// For an agent to stop its workers, and for the engine to see that.
constexpr double closing_seconds = 15;

Stop other_version(const std::string& theirs) {
  return {
      .code = "cluster.other_version",
      .summary = fmt::format("The host has {}, and this is gpuvet {}.", theirs, embedded::version)};
}

Stop unreachable(const std::string& why) {
  return {.code = "cluster.unreachable", .summary = "gpuvet could not be started there: " + why};
}

Stop lost(const std::string& why) {
  return {.code = "cluster.node_lost",
          .summary = "Contact with the node was lost during the run: " + why};
}

}  // namespace

Agents::Agents(Engine& engine, const RemoteHosts& hosts, ArgumentsFor arguments,
               const Interrupts& interrupts, std::function<void(std::size_t)> on_loss)
    : engine_(&engine),
      arguments_(std::move(arguments)),
      interrupts_(&interrupts),
      on_loss_(std::move(on_loss)) {
  for (const RemoteHost& host : hosts) nodes_.push_back({.host = host});
  engine.prepare(hosts, arguments_);
}

std::size_t Agents::awaited() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(nodes_, [](const Remote& each) { return each.awaited.has_value(); }));
}

void Agents::order(std::size_t node, const AgentOrder& order, double seconds) {
  Remote& remote = nodes_.at(node);
  if (remote.loss || !remote.command) return;
  remote.command->send(to_json_line(order));
  remote.awaited = order.task;
  // Reading and starting take a moment however short the deadlines are made.
  remote.answer_seconds = (seconds * engine_->settings().timeout_scale) + (2 * heartbeat_seconds);
  remote.since_order = {};
}

void Agents::tell(std::size_t node, Task task) {
  const Remote& remote = nodes_.at(node);
  if (!remote.loss && remote.command) remote.command->send(to_json_line(AgentOrder{.task = task}));
}

void Agents::lose(std::size_t node, Stop why) {
  Remote& remote = nodes_.at(node);
  if (remote.loss) return;
  remote.awaited.reset();
  remote.log = why.summary + '\n';
  remote.loss = std::move(why);
  if (remote.command) {
    remote.command->end_input();
    remote.command->signal(SIGHUP);
  }
  on_loss_(node);
}

void Agents::start(std::size_t node) {
  Remote& remote = nodes_[node];
  Engine::Start start{.obstacle = remote.host.obstacle};
  if (start.obstacle.empty()) start = engine_->start(remote.host, arguments_(remote.host));
  if (!start.obstacle.empty()) lose(node, unreachable(start.obstacle));
  if (start.command.empty()) return;
  try {
    remote.command = std::make_unique<Command>(std::move(start.command), engine_->environment());
  } catch (const std::system_error& error) {
    lose(node,
         unreachable(fmt::format("this machine cannot start another process: {}", error.what())));
  }
  order(node, {.task = Task::hello}, greeting_seconds);
  remote.answer_seconds += engine_->queue_seconds();
}

void Agents::take_line(std::size_t node, std::string line, std::vector<Heard>& heard) {
  Remote& remote = nodes_[node];
  if (remote.awaited == Task::send_result && line.starts_with(R"({"schema_version")")) {
    remote.awaited.reset();
    heard.push_back(
        {.node = node, .answer = {.task = Task::send_result}, .result_text = std::move(line)});
    return;
  }
  // A login script may have printed something, with or without a newline.
  constexpr std::string_view mark = R"({"gpuvet_agent":)";
  const std::size_t start = line.find(mark);
  if (start == std::string::npos) {
    if (remote.log.size() < 2000) remote.log += line.substr(0, 300) + '\n';
    return;
  }
  if (leading_number(std::string_view(line).substr(start + mark.size())) != agent_protocol) {
    lose(node, other_version("a gpuvet with a different protocol version"));
    return;
  }
  auto answer = from_json_text<AgentAnswer>(std::string_view(line).substr(start), "its answer");
  remote.since_heard = {};
  if (answer.task == Task::hello && answer.version != embedded::version) {
    lose(node, other_version("gpuvet " + answer.version));
    return;
  }
  if (answer.task != Task::stay && answer.task != remote.awaited)
    throw InputError("it sent a reply that was not requested");
  if (answer.task != Task::stay) remote.awaited.reset();
  remote.has_greeted = remote.has_greeted || answer.task == Task::hello;
  heard.push_back({.node = node, .answer = std::move(answer)});
}

void Agents::watch(std::size_t node) {
  const Remote& remote = nodes_[node];
  const auto give_up = [&](const std::string& why) {
    lose(node, remote.has_greeted ? lost(why) : unreachable(why));
  };
  const double silence =
      std::max(silence_seconds * engine_->settings().timeout_scale, 3 * heartbeat_seconds);
  if (remote.command->status()) {
    const std::string said =
        engine_->remark_on(remote.host) + '\n' + remote.command->errors() + remote.log;
    if (!remote.has_greeted && contains(said, "'agent' is not a command"))
      lose(node, other_version("gpuvet 0.1.0"));
    give_up(reason_in(said));
  } else if (remote.awaited && remote.since_order.seconds() > remote.answer_seconds) {
    give_up(fmt::format("it had not answered after {:.0f} s", remote.answer_seconds));
  } else if (remote.has_greeted && remote.since_heard.seconds() > silence) {
    give_up(fmt::format("it sent nothing for {:.0f} s", silence));
  } else if (remote.command->output().received().size() > most_json_bytes) {
    give_up("it sent an overlong line");
  }
}

std::vector<Agents::Heard> Agents::listen() {
  Descriptors watched{&interrupts_->descriptor()};
  for (const Remote& each : nodes_) {
    if (each.command && !each.loss) each.command->add_descriptors(watched);
  }
  await_readable(watched, tick_ms);
  const bool is_due = since_heartbeat_.seconds() > heartbeat_seconds;
  if (is_due) since_heartbeat_ = {};
  std::vector<Heard> heard;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    Remote& remote = nodes_[node];
    if (!remote.command && !remote.loss) start(node);
    if (remote.loss || !remote.command) continue;
    if (is_due) tell(node, Task::stay);
    Connection& output = remote.command->output();
    const std::size_t before = output.received().size();
    remote.command->exchange();
    if (output.received().size() > before) remote.since_heard = {};
    try {
      while (auto line = remote.loss ? std::nullopt : output.take_line())
        take_line(node, std::move(*line), heard);
    } catch (const InputError& error) {
      lose(node, lost(error.what()));
    }
    // Each would otherwise keep the room that its result took.
    if (output.received().empty()) output.received().shrink_to_fit();
    watch(node);
  }
  return heard;
}

Agents::Replies Agents::take_steps(const std::map<std::size_t, AgentOrder>& orders, double seconds,
                                   const std::function<void(const Replies&)>& meanwhile) {
  Replies replies;
  if (is_interrupted()) return replies;
  for (const auto& [node, each] : orders) order(node, each, seconds);
  while (awaited() > 0 && !is_interrupted()) {
    for (Heard& each : listen()) {
      if (each.answer.task != Task::take_steps) continue;
      const std::vector<Reply>& answered = each.answer.replies;
      if (answered.size() == orders.at(each.node).steps.size() &&
          std::ranges::none_of(answered,
                               [](const Reply& reply) { return reply.records.empty(); })) {
        replies[each.node] = std::move(each.answer.replies);
      } else {
        lose(each.node, lost("its reply does not match the steps that it was given"));
      }
    }
    if (meanwhile) meanwhile(replies);
  }
  return replies;
}

void Agents::close() {
  for (Remote& each : nodes_) {
    if (!each.command) continue;
    each.command->end_input();
    // It may be waiting in a queue, and reads nothing.
    if (!each.has_greeted) each.command->signal(SIGHUP);
  }
  const auto have_ended = [this](bool lost_too) {
    bool all = true;
    for (const Remote& each : nodes_) {
      if (!each.command || each.command->status()) continue;
      each.command->exchange();
      each.command->output().received().clear();
      all = all && each.loss && !lost_too;
    }
    return all;
  };
  within(closing_seconds, [&] { return have_ended(false); });
  within(2, [&] { return have_ended(true); });
  for (Remote& each : nodes_) {
    if (each.command) each.log += each.command->errors();
    each.command.reset();
  }
}

}  // namespace gpuvet
