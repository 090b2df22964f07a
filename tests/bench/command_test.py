"""filldown-bench, run as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["FILLDOWN_BUILD_DIR"], "filldown-bench")


def bench(*args):
    command = [PROGRAM, "--seconds=0", *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Command(unittest.TestCase):
    def records(self, *args):
        done = bench("--json", *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_prints_a_line_for_each_workload_and_back_end(self):
        records = self.records("--backend", "cpu,opencl", "--rows", "3000", "arith", "chain")
        self.assertEqual(
            [(r["workload"], r["backend"], r["rows"], r["opencl_share"]) for r in records],
            [
                ("arith", "cpu", 3000, 0),
                ("arith", "opencl", 3000, 1),
                ("chain", "cpu", 3000, 0),
                ("chain", "opencl", 3000, 1),
            ],
        )
        chain = records[2]
        self.assertAlmostEqual(chain["ns_per_cell"] * 3000 * 8 / 1e6, chain["median_ms"])

    def test_each_model_is_checked_and_runs_side_by_side(self):
        records = self.records("--model", "all", "--backend", "cpu", "--rows", "300")
        self.assertEqual(
            [(r["model"], r["recalculated_share"], r["host_groups"]) for r in records],
            [(name, 0, 0) for name in ("savings", "dcf", "buyout", "term_life", "quote")],
        )
        self.assertTrue(all(r["ns_per_scenario"] > 0 for r in records))

    def test_a_model_that_is_no_file_is_named(self):
        done = bench("--model", "absent.xlsx")
        self.assertEqual(done.returncode, 1)
        self.assertIn("absent.xlsx", done.stderr)

    def test_qualifying_measures_the_device_and_times_each_way_to_feed_it(self):
        device, locked, ordinary, arith, verdict = self.records("--qualify", "--rows=3000", "arith")
        self.assertGreater(device["launch_us"], 0)
        self.assertEqual([locked["memory"], ordinary["memory"]], ["page_locked", "ordinary"])
        self.assertGreater(locked["upload_gb_per_s"], 0)
        self.assertTrue(arith["same_bits"])
        for way in ["cpu", "end_to_end", "page_locked", "resident", "kernel", "auto"]:
            self.assertGreater(arith[f"{way}_ns"], 0, way)
        self.assertTrue(verdict["qualified"])

    def test_qualifying_fails_with_no_device(self):
        done = bench("--qualify", "--json", "--device=no such")
        self.assertEqual(done.returncode, 1)
        self.assertFalse(json.loads(done.stdout)["qualified"])
        self.assertIn("no such", done.stderr)

    def test_every_workload_and_shape_passes_its_check(self):
        names = {line.split()[0] for line in bench("--list", "*").stdout.splitlines()}
        records = self.records("*", "--backend=cpu", "--rows=150", "--window=40")
        self.assertIn("arith", names)
        self.assertEqual({record["workload"] for record in records}, names)

    def test_a_shape_on_its_side_passes_the_same_check(self):
        shapes = ["sum_growing_wide", "vlookup_exact_text", "own_column_opening"]
        records = self.records("--across", *shapes)
        self.assertEqual([record["workload"] for record in records], shapes)
        self.assertTrue(all(record["by_cell_ratio"] > 0 for record in records))

    def test_only_work_that_outgrows_the_caches_has_a_share_of_the_bandwidth(self):
        small, large = self.records("arith", "--backend=cpu", "--rows=100,300000")
        self.assertIsNone(small["bandwidth_share"])
        self.assertGreater(large["bandwidth_share"], 0)

    def test_a_sweep_names_the_faster_back_end_at_each_size(self):
        records = self.records("arith", "--sweep", "--rows=100,1000")
        self.assertEqual([r["rows"] for r in records], [100, 1000])
        for record in records:
            costs = {name: record[f"{name}_ns_per_cell"] for name in ("cpu", "opencl")}
            self.assertEqual(record["winner"], min(costs, key=costs.get))

    def test_saves_inputs_beside_results(self):
        with tempfile.TemporaryDirectory() as folder:
            self.records("text", "--backend=cpu", "--rows=3", "--save", folder)
            header, *rows = Path(folder, "text.tsv").read_text().splitlines()
        self.assertEqual((header, len(rows)), ("A\tB\tC", 3))
        for word, number, result in map(str.split, rows):
            self.assertEqual(result, f"{word[:3].upper()}-{number}")

    def test_times_any_formulas_at_each_size(self):
        formulas = ["--formula", "M{r}+P{p}", "--formula", "P{r}&O{r}"]
        records = self.records(*formulas, "--rows=10,20", "--backend=cpu")
        self.assertEqual([r["rows"] for r in records], [10, 20])

    def test_scaling_gives_a_window_ratio_only_where_there_is_a_window(self):
        plain, sliding = self.records("--scaling", "--rows=300", "arith", "--formula=A{r}+A{w}")
        self.assertFalse(plain["quadratic"])
        self.assertGreater(plain["memory_ratio"], 0)
        self.assertIsNone(plain["window_ratio"])
        self.assertGreater(sliding["window_ratio"], 0)

    def test_scaling_flags_a_quadratic_formula_instead_of_timing_it(self):
        formula = 'COUNTIF($O$2:O{r},"*"&H{r}&"*")'
        (record,) = self.records("--scaling", "--formula", formula)
        self.assertTrue(record["quadratic"])
        self.assertIsNone(record["time_ratio"])

    def test_a_bad_formula_is_bad_input(self):
        for formula in ["A{r}+", "NO_SUCH_FUNCTION(1)", "P{r}+1"]:
            with self.subTest(formula):
                done = bench("--formula", formula, "--rows=10", "--backend=cpu")
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn("formula", done.stderr)

    def test_bad_usage_exits_with_2(self):
        for args in [["no_such_workload"], ["--rows=0"], ["--backend=abacus"], ["--unknown"]]:
            with self.subTest(args):
                done = bench(*args)
                self.assertEqual(done.returncode, 2)
                self.assertTrue(done.stderr)
