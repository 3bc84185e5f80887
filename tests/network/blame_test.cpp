#include <span>

#include "harness/analysis/cluster/rail_rounds.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/output/report/note_text.hpp"
#include "tests/network/simulated_fabric.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet::simulation {
namespace {

using analysis::Crossing;
using enum RailCause;

/// Made-up nodes, and the rounds between them without any process.
struct Fabric {
  Fabric(std::size_t count, std::size_t rails) {
    const Bounds floors{.fail_below_percent = 60, .warn_below_percent = 78};
    for (std::size_t node = 0; node < count; ++node) {
      nodes.push_back({.hostname = fmt::format("n{}", node)});
      for (std::size_t rail = 0; rail < rails; ++rail) {
        const InfinibandPort port{.name = fmt::format("mlx5_{}/1", rail),
                                  .state = "ACTIVE",
                                  .gigabits = 400,
                                  .bus_id = fmt::format("0000:4{}:00.0", rail)};
        nodes.back().rails.push_back(
            {.rail = {.port = port, .limit_gb_s = 50, .gpu_limit_gb_s = 50},
             .rate = floors,
             .gpu_rate = floors});
      }
    }
  }

  [[nodiscard]] analysis::RailBlame blame() {
    const auto cross = [this](int round, std::vector<Crossing>& crossings) {
      std::set<PortId> busy;
      for (Crossing& each : round == analysis::opening_round ? std::span<Crossing>() : crossings) {
        EXPECT_TRUE(each.is_probe ||
                    (busy.insert(each.from.id).second && busy.insert(each.to.id).second));
        const auto seen =
            transfer_between({each.from.id, faults[each.from.id]}, {each.to.id, faults[each.to.id]},
                             static_cast<unsigned>(round));
        each.from.seen = seen[0];
        each.to.seen = seen[1];
        each.from.has_gpu_memory = each.to.has_gpu_memory = true;
        if (disturb) disturb(round, each);
      }
    };
    const analysis::RailEvidence evidence =
        analysis::run_rail_rounds(analysis::map_rails(nodes), cross);
    rounds = evidence.rounds;
    Strings hostnames;
    for (const analysis::NodeNetwork& node : nodes) hostnames.push_back(node.hostname);
    return analysis::assign_blame(evidence, hostnames);
  }

  /// Each port that has a cause, and then each note's effect and summary.
  [[nodiscard]] Strings findings() {
    const analysis::RailBlame found = blame();
    Strings lines;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      for (const RailOutcome& port : found.nodes[node].outcomes) {
        if (port.cause != none)
          lines.push_back(fmt::format("n{} {} {}{}", node, port.rail, name_of(port.cause),
                                      port.minor ? " minor" : ""));
      }
    }
    for (const analysis::Note& note : found.notes)
      lines.push_back(name_of(note.effect) + ": " + finding_of(note).summary);
    return lines;
  }

  std::vector<analysis::NodeNetwork> nodes;
  std::map<PortId, PortFault> faults;
  std::function<void(int, Crossing&)> disturb;
  int rounds = 0;
};

void cut_off(Crossing& crossing) {
  crossing.from.seen = {.stop = Stop{.code = unreachable_code}};
  crossing.to.seen = {.stop = Stop{.code = nothing_came_code}};
}

TEST(RailBlame, AHealthyClusterOfAnySizeTakesTwoRounds) {
  for (const std::size_t count : {2U, 3U, 4U, 5U, 17U, 64U}) {
    Fabric fabric(count, 2);
    EXPECT_THAT(fabric.findings(), IsEmpty()) << count;
    EXPECT_EQ(fabric.rounds, 2);
  }
}

TEST(RailBlame, OneBadPortIsNamedWithItsCauseAndDirectionWhereverItIs) {
  const std::vector<PortFault> faults{{down},
                                      {unreachable},
                                      {miscabled},
                                      {slow, Direction::send},
                                      {slow, Direction::receive},
                                      {slow},
                                      {lossy, Direction::receive},
                                      {mtu, Direction::send},
                                      {gpudirect},
                                      {wrong_data, Direction::send}};
  for (std::size_t count = 3; count <= 7; ++count) {
    for (std::size_t node = 0; node < count; ++node) {
      for (const PortFault& fault : faults) {
        Fabric fabric(count, 2);
        fabric.faults[{1, node}] = fault;
        EXPECT_THAT(fabric.findings(),
                    ElementsAre(fmt::format("n{} 1 {}", node, name_of(fault.cause))))
            << count;
        EXPECT_EQ(fabric.blame().nodes[node].outcomes[1].direction, fault.direction);
      }
    }
  }
}

TEST(RailBlame, HoweverManyPortsAreBadNoGoodOneIsBlamedAndNoBadOnePasses) {
  for (std::size_t count = 2; count <= 8; ++count) {
    for (unsigned bad = 1; bad < 1U << count; ++bad) {
      Fabric fabric(count, 1);
      for (std::size_t node = 0; node < count; ++node)
        fabric.faults[{0, node}].cause = ((bad >> node) & 1U) != 0 ? slow : none;
      const analysis::RailBlame blame = fabric.blame();
      Score score;
      for (std::size_t node = 0; node < count; ++node)
        score.add(fabric.faults[{0, node}], blame.nodes[node].outcomes[0]);
      EXPECT_EQ(score.wrongly_blamed + score.bad_but_passed, 0) << count << " nodes, mask " << bad;
      EXPECT_TRUE(score.found > 0 || verdict_of(blame.notes) == Verdict::fail)
          << count << " nodes, mask " << bad;
    }
  }
}

TEST(RailBlame, ARateFarBelowTheTypicalOneIsSlowUnlessThePolicyRulesOutComparing) {
  analysis::Crossing crossing;
  crossing.from.seen.rate = 0.4;
  crossing.to.seen.verified_bytes = 1;
  const analysis::BoundedRail exempt{.is_compared = false};
  EXPECT_EQ(symptom_of(crossing, {}, {}, {.share = 1}).cause, slow);
  EXPECT_EQ(symptom_of(crossing, exempt, exempt, {.share = 1}).cause, none);
}

TEST(RailBlame, OfTwoNodesOnlyAPortsOwnSignsCanDecide) {
  Fabric fabric(2, 1);
  fabric.faults[{0, 1}] = {.cause = lossy};
  EXPECT_THAT(
      fabric.findings(),
      ElementsAre("n0 0 undecided", "n1 0 undecided",
                  HasSubstr("fail: Transfers lost packets in 1 pair of ports. The fault may be")));
  fabric.disturb = [](int, Crossing& each) {
    (each.to.id.node == 1 ? each.to : each.from).seen.errors["symbol_error"] = 70;
  };
  EXPECT_THAT(fabric.findings(), ElementsAre("n0 0 undecided", "n1 0 lossy"));
}

TEST(RailBlame, ALeafThatIsCutOffIsTheFabricsFault) {
  Fabric fabric(32, 1);
  fabric.disturb = [](int, Crossing& each) {
    if ((each.from.id.node < 8) != (each.to.id.node < 8)) cut_off(each);
  };
  const Strings found = fabric.findings();
  EXPECT_THAT(found.back(),
              testing::ContainsRegex("^fail: Transfers did not get through .* Each port passed"));
  EXPECT_THAT(Strings(found.begin(), found.end() - 1), testing::Each(HasSubstr("undecided")));
}

TEST(RailBlame, TwoNodesThatAreMiscabledAlikeDoNotClearEachOther) {
  for (const std::size_t other : {5U, 12U}) {
    Fabric fabric(16, 2);
    for (const std::size_t node : {std::size_t{4}, other})
      fabric.faults[{0, node}] = {.cause = miscabled};
    EXPECT_THAT(fabric.findings(),
                ElementsAre("n4 0 miscabled", fmt::format("n{} 0 miscabled", other)));
  }
}

TEST(RailBlame, ADeadLeafIsOneFindingAboutItsSwitch) {
  Fabric fabric(32, 1);
  for (std::size_t node = 8; node < 16; ++node) fabric.faults[{0, node}] = {.cause = unreachable};
  const Strings found = fabric.findings();
  EXPECT_THAT(found.back(), HasSubstr("points to their switch"));
  EXPECT_THAT(Strings(found.begin(), found.end() - 1),
              testing::AllOf(testing::SizeIs(8), testing::Each(HasSubstr("undecided"))));
}

TEST(RailBlame, AnOversubscribedSpineOnlyWarnsAndCongestionThatPassesIsANote) {
  Fabric fabric(32, 2);
  int last_round = 3;
  fabric.disturb = [&](int round, Crossing& each) {
    if (each.from.id.node / 8 != each.to.id.node / 8 && round <= last_round)
      each.from.seen.rate = each.from.seen.gpu_rate = 20;
  };
  EXPECT_THAT(fabric.findings(), ElementsAre(HasSubstr("warn: Transfers were slow in 32 pairs")));
  last_round = 1;
  EXPECT_THAT(fabric.findings(), ElementsAre(HasSubstr("info: Transfers were slow in 32 pairs")));
}

TEST(RailBlame, APortThatBreaksInAnyRoundNeverPasses) {
  for (int from_round = 0; from_round < 2; ++from_round) {
    Fabric fabric(16, 1);
    fabric.disturb = [&](int round, Crossing& each) {
      if (round >= from_round && (each.from.id.node == 5 || each.to.id.node == 5)) cut_off(each);
    };
    EXPECT_THAT(fabric.findings(), ElementsAre("n5 0 unreachable"));
  }
}

TEST(RailBlame, WrongDataFailsThoughItNeverComesAgain) {
  Fabric fabric(8, 1);
  fabric.disturb = [](int round, Crossing& each) {
    each.to.seen.wrong = round == 0 && each.to.id.node == 2 ? 1 : 0;
  };
  EXPECT_THAT(fabric.findings(), ElementsAre("n2 0 undecided", "n3 0 undecided",
                                             HasSubstr("fail: Transfers corrupted data")));
}

TEST(RailBlame, ANodeThatDiesCostsOnlyItsOwnPorts) {
  for (int from_round = 0; from_round < 2; ++from_round) {
    Fabric fabric(5, 1);
    fabric.disturb = [&](int round, Crossing& each) {
      if (round < from_round || (each.from.id.node != 1 && each.to.id.node != 1)) return;
      cut_off(each);
      (each.from.id.node == 1 ? each.from : each.to).seen.stop = {.code = "cluster.node_lost"};
    };
    EXPECT_THAT(fabric.findings(), ElementsAre("n1 0 untested"));
  }
}

TEST(RailBlame, APortWithoutGpudirectIsNamedOnlyWhereOthersHaveIt) {
  Fabric fabric(4, 1);
  std::set<std::size_t> without{2};
  fabric.disturb = [&](int, Crossing& each) {
    for (Crossing::End* end : {&each.from, &each.to}) {
      if (!without.contains(end->id.node)) continue;
      end->has_gpu_memory = false;
      end->seen.gpu_stop = {.code = "network.no_gpu_memory"};
      each.from.seen.gpu_rate = 0;
    }
  };
  EXPECT_THAT(fabric.findings(), ElementsAre("n2 0 gpudirect"));
  without = {0, 1, 2, 3};
  EXPECT_THAT(fabric.findings(), IsEmpty());
}

TEST(RailBlame, SettingsThatDifferFromTheRailsNameTheirPort) {
  Fabric fabric(6, 3);
  for (analysis::NodeNetwork& node : fabric.nodes) {
    for (analysis::BoundedRail& each : node.rails) {
      each.rail.port.ethernet = true;
      each.rail.port.mtu = 9000;
      each.rail.port.gids = {{{.index = 3, .kind = GidKind::ipv4}}};
    }
  }
  // The names of the later adapters shift, and their places on the bus do not.
  fabric.nodes[0].rails.erase(fabric.nodes[0].rails.begin() + 1);
  fabric.nodes[0].rails[1].rail.port.name = "mlx5_1/1";
  fabric.nodes[1].rails[0].rail.port.gigabits = 200;
  fabric.nodes[2].rails[2].rail.port.gids = {{{.index = 1, .kind = GidKind::link_local}}};
  fabric.nodes[3].rails[1].rail.port.mtu = 1500;
  fabric.nodes[4].other_ports = {fabric.nodes[4].rails[2].rail.port};
  fabric.nodes[4].other_ports[0].state = "DOWN";
  fabric.nodes[4].rails.pop_back();
  EXPECT_THAT(fabric.findings(),
              ElementsAre("n0 1 missing", "n1 0 slow", "n2 2 gid", "n3 1 mtu minor", "n4 2 down"));
  fabric.nodes[0].kind = "another";
  EXPECT_THAT(fabric.findings(), Not(testing::Contains("n0 1 missing")));
}

/// With GPUVET_LONG_TESTS, twenty clusters for each share.
TEST(RailBlame, AThousandNodesWithSomePercentOfBadPorts) {
  const unsigned clusters = variable("GPUVET_LONG_TESTS").empty() ? 1 : 20;
  for (const double share : clusters > 1 ? std::vector{0.01, 0.05, 0.2} : std::vector{0.05}) {
    Score score;
    for (unsigned seed = 0; seed < clusters; ++seed) {
      Fabric fabric(1024, rail_count);
      for (std::size_t i = 0; i < 1024 * rail_count; ++i) {
        const PortId port{.rail = i % rail_count, .node = i / rail_count};
        fabric.faults[port] = fault_by_chance(port, share, seed);
      }
      const analysis::RailBlame blame = fabric.blame();
      for (const auto& [port, fault] : fabric.faults)
        score.add(fault, blame.nodes[port.node].outcomes[port.rail]);
    }
    fmt::print(
        "{:g}% bad: {} of {} found, {} with cause and direction, {} passed; {} of {} good ones "
        "blamed\n",
        100 * share, score.found, score.bad, score.with_cause_and_direction, score.bad_but_passed,
        score.wrongly_blamed, score.good);
    EXPECT_GE(share <= 0.05 ? score.with_cause_and_direction : score.found, 0.99 * score.bad);
    EXPECT_EQ(score.wrongly_blamed, 0);
    EXPECT_EQ(score.bad_but_passed, 0);
  }
}

}  // namespace
}  // namespace gpuvet::simulation
