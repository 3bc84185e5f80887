"""The comparison script's reading and arithmetic, on made-up output in the peers' formats."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts" / "peers"))

import tables
import tools


class PeersTest(unittest.TestCase):
    def test_babelstream_gives_copy_and_triad_in_gigabytes(self) -> None:
        text = (
            "Some banner\n\nCopy,20,8,8,3e+06,1,1,1\nAdd,20,8,8,1,1,1,1\nTriad,20,8,8,2500,1,1,1\n"
        )
        self.assertEqual(
            tools.read_babelstream(text),
            {"bandwidth.device_copy:rate": 3000, "bandwidth.device_triad:rate": 2.5},
        )

    def test_nvbandwidth_gives_each_direction(self) -> None:
        text = "SUM host_to_device_memcpy_ce 41.5\n\nSUM device_to_host_memcpy_ce 35.25\n"
        self.assertEqual(
            tools.read_nvbandwidth(text),
            {"bandwidth.host_to_device:rate": 41.5, "bandwidth.device_to_host:rate": 35.25},
        )

    def test_output_without_figures_is_an_error(self) -> None:
        self.assertRaises(tools.PeerError, tools.read_babelstream, "Copy,20,8,8,1\n")
        self.assertRaises(tools.PeerError, tools.read_nvbandwidth, "Waived\n")

    def test_a_ratio_is_the_median_of_pairs_and_not_the_ratio_of_medians(self) -> None:
        ours = [{"x": 10.0}, {"x": 20.0}, {"x": 30.0}, {"x": 99.0}]
        peer = [{"x": 5.0}, {"x": 40.0}, {"x": 10.0}]
        self.assertIn("| 2.000 | 2.000 0.500 3.000 |", tables.ratios(ours, {"peer": peer}, 3))

    def test_the_spread_is_the_sample_deviation_over_the_mean(self) -> None:
        self.assertEqual(tables.variation_percent([99, 100, 101]), "1.00%")
