#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "harness/base/embedded.hpp"
#include "harness/base/encoding.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/base/stopwatch.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/run/cluster/engine.hpp"
#include "harness/run/cluster/pod_manifest.hpp"

namespace gpuvet {
namespace {

using Resources = std::map<std::string, int>;

Resources resources_in(const std::string& json, const Strings& globs) {
  Resources found;
  if (json.empty()) return found;
  for (const auto& [name, amount] :
       from_json_text<std::map<std::string, std::string>>(json, "a node's resources")) {
    if (any_glob_matches(globs, name)) found[name] = leading_number(amount);
  }
  return found;
}

/// MIG's mixed strategy has a resource for each profile.
Resources gpus_among(const std::string& json) {
  return resources_in(json, {"nvidia.com/gpu", "nvidia.com/mig-*"});
}

int total_of(const Resources& resources) {
  int total = 0;
  for (const auto& [name, count] : resources) total += count;
  return total;
}

/// A pod on each node. For node checks its log is the result; otherwise kubectl attaches to it.
class Kubernetes : public Engine {
 public:
  explicit Kubernetes(const EngineSettings& given)
      : Engine(given),
        template_(given.pod_template.empty()
                      ? std::string(embedded::file(given.nodes_only
                                                       ? "scripts/kubernetes/pod.yaml"
                                                       : "scripts/kubernetes/cluster-pod.yaml"))
                      : as_utf8(read_file(given.pod_template), given.pod_template)) {
    const std::string& image = given.image;
    if (image.empty() || image.find_first_of(" \"'\\\t\n$") != std::string::npos)
      throw InputError("--image needs an image's name; see --help");
    if (!contains(template_, "@OPTIONS@") || !contains(template_, "@RUN@"))
      throw InputError(given.pod_template + ": is not a pod template: it lacks @RUN@ or @OPTIONS@");
    if (!given.nodes_only && !contains(template_, "stdinOnce"))
      throw InputError(given.pod_template +
                       ": lacks stdin and stdinOnce; start from cluster-pod.yaml");
  }
  Kubernetes(const Kubernetes&) = delete;
  Kubernetes& operator=(const Kubernetes&) = delete;

  ~Kubernetes() override {
    try {
      if (has_pods_ && !call({"delete", "pods", "--selector", ours(), "--wait=false"}).succeeded)
        write_or_drop(STDERR_FILENO,
                      "gpuvet: the pods with the label " + ours() + " may still exist\n");
    } catch (const std::exception&) {
      // The pods' own deadline remains.
      return;
    }
  }

  RemoteHosts find_hosts(const Strings& names) override {
    const std::string& selector = settings().selector;
    const CommandOutcome listing = call(
        {"get", "nodes", "--selector", selector, "--output",
         R"(jsonpath={range .items[*]}{.metadata.name}|{.status.capacity}|{.status.allocatable}|{.metadata.labels.nvidia\.com/gpu\.present}{"\n"}{end})"});
    if (!listing.succeeded)
      throw InputError("the nodes cannot be listed: " + reason_in(listing.errors));
    RemoteHosts listed;
    for (const std::string& line : split(listing.output, '\n')) {
      const Strings fields = split(line, '|');
      // Capacity counts the GPUs that the device plugin has found unhealthy too, so a node with one
      // fails. A node whose plugin has found none is known by its label.
      if (fields.size() != 4 || (gpus_among(fields[1]).empty() && fields[3] != "true")) continue;
      Resources& offered = offered_[fields[0]] = gpus_among(fields[2]);
      listed.push_back({.name = fields[0],
                        .gpus = total_of(gpus_among(fields[1])),
                        .obstacle = total_of(offered) == 0 ? "it offers no GPU" : ""});
      if (settings().nodes_only) continue;
      // One share of a shared RDMA device brings all of its ports.
      for (const auto& [name, count] : resources_in(fields[2], {"rdma/*"}))
        offered[name] = std::min(count, 1);
      offered.merge(resources_in(fields[2], {"vpc.amazonaws.com/efa"}));
    }
    RemoteHosts hosts = names.empty() ? listed : RemoteHosts{};
    for (const std::string& name : names) {
      const auto found = std::ranges::find(listed, name, &RemoteHost::name);
      hosts.push_back(
          found != listed.end()
              ? *found
              : RemoteHost{.name = name, .obstacle = "the cluster has no such node with GPUs"});
    }
    if (hosts.empty())
      throw InputError(
          fmt::format("no node{} has nvidia.com/gpu", selector.empty() ? "" : " with " + selector));
    return hosts;
  }

  void prepare(const RemoteHosts& hosts, const ArgumentsFor& arguments) override {
    std::string manifests;
    for (const RemoteHost& host : hosts) {
      if (!host.obstacle.empty()) continue;
      manifests += pod_manifest(template_, {.run = run_,
                                            .node = host.name,
                                            .image = settings().image,
                                            .seconds = 60 * settings().limit_minutes,
                                            .resources = offered_[host.name],
                                            .options = options_among(arguments(host))});
    }
    if (manifests.empty()) return;
    has_pods_ = true;
    const CommandOutcome made =
        call({"create", "--filename", "-"}, manifests, static_cast<double>(hosts.size()));
    if (!made.succeeded) throw InputError("the pods cannot be created: " + reason_in(made.errors));
    since_creation_ = {};
  }

  Start start(const RemoteHost& host, const Strings& /*arguments*/) override {
    look_at_pods();
    const Pod& pod = pods_[host.name];
    if (pod.phase == "Succeeded" || pod.phase == "Failed")
      return {.command = kubectl({"logs", pod.name})};

    if (pod.phase == "Running" && !settings().nodes_only)
      return {.command = kubectl({"attach", "--stdin", "--quiet", pod.name})};
    // A kubelet that pulls the image has answered. Any pod needs a moment to be scheduled.
    const bool is_under_way = pod.phase == "Running" ||
                              (!settings().nodes_only && pod.why.ends_with("ContainerCreating"));
    const double moment = settings().nodes_only ? 10 : 40 * settings().timeout_scale;
    const double minutes =
        settings().queue_minutes + (is_under_way ? settings().limit_minutes + 1 : 0);
    if (since_creation_.seconds() < moment + (60 * minutes)) return {};
    if (pod.name.empty()) return {.obstacle = "its pod is not listed"};
    std::ignore = call({"delete", "pod", pod.name, "--wait=false"});
    return {.obstacle = state_text(pod)};
  }

  [[nodiscard]] std::string remark_on(const RemoteHost& host) const override {
    const auto pod = pods_.find(host.name);
    return pod == pods_.end() || pod->second.phase != "Failed" ? "" : state_text(pod->second);
  }

 private:
  struct Pod {
    std::string name;
    std::string phase;
    std::string why;
  };

  static std::string state_text(const Pod& pod) {
    return "its pod is " + pod.phase + (pod.why.empty() ? "" : ": " + pod.why);
  }

  /// A template gives the command and the node's name itself, and decides where the result goes.
  static Strings options_among(const Strings& arguments) {
    Strings options;
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      if (any_glob_matches({"--hostname", "--format", "--output"}, arguments[i])) {
        ++i;
      } else {
        options.push_back(arguments[i]);
      }
    }
    return options;
  }

  [[nodiscard]] std::string ours() const { return "app.kubernetes.io/instance=" + run_; }

  [[nodiscard]] Strings kubectl(const Strings& arguments) const {
    Strings command{kubectl_};
    if (!settings().pod_namespace.empty())
      command.insert(command.end(), {"--namespace", settings().pod_namespace});
    std::ranges::copy(settings().options, std::back_inserter(command));
    std::ranges::copy(arguments, std::back_inserter(command));
    return command;
  }

  [[nodiscard]] CommandOutcome call(const Strings& arguments, const std::string& input = {},
                                    double more_seconds = 0) const {
    return run_command(kubectl(arguments), environment(), input, 60 + more_seconds);
  }

  void look_at_pods() {
    constexpr double pause_seconds = 2;
    if (since_look_.seconds() < pause_seconds) return;
    const CommandOutcome listing = call(
        {"get", "pods", "--selector", ours(), "--output",
         R"(jsonpath={range .items[*]}{.metadata.annotations.gpuvet/node}|{.metadata.name}|{.status.phase}|{.status.message}{.status.conditions[?(@.type=="PodScheduled")].message}{.status.containerStatuses[*].state.*.reason}{"\n"}{end})"});
    since_look_ = {};
    for (const std::string& line : split(listing.succeeded ? listing.output : "", '\n')) {
      if (const Strings fields = split(line, '|'); fields.size() >= 4)
        pods_[fields[0]] = {.name = fields[1], .phase = fields[2], .why = fields[3]};
    }
  }

  std::string template_;
  std::string kubectl_ =
      program_path("kubectl", "install it, and give it the cluster's credentials");
  std::string run_ = fmt::format("run-{}-{}", std::time(nullptr), std::random_device()() % 100'000);
  std::map<std::string, Resources> offered_;
  std::map<std::string, Pod> pods_;
  bool has_pods_ = false;
  Stopwatch since_creation_;
  Stopwatch since_look_;
};

}  // namespace

std::unique_ptr<Engine> make_kubernetes_engine(const EngineSettings& settings) {
  return std::make_unique<Kubernetes>(settings);
}

}  // namespace gpuvet
