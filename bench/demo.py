"""Recalculates a sample loan book through OpenCL and on the CPU, and simulates a business plan."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

import xlsxwriter

INPUTS = ["Amount", "Yearly rate", "Months", "Income"]
# {r} is the formula's row and {z} the last one.
FORMULAS = {
    "Payment": "=ROUND(PMT(B{r}/12,C{r},-A{r}),2)",
    "Interest": "=E{r}*C{r}-A{r}",
    "Share of income": "=IFERROR(12*E{r}/D{r},1)",
    "Default risk": "=NORMSDIST((LN(G{r})-0.5)/0.8)",
    "Expected loss": "=IF(H{r}>0.02,0.45,0.3)*H{r}*A{r}",
    "Lent so far": "=SUM($A$2:A{r})",
    "Against average": "=A{r}/AVERAGE($A$2:$A${z})",
}


def write_loan_book(path: Path, loans: int) -> None:
    """The formula cells hold no values. One borrower in fifty states no income."""
    draw = random.Random(1)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Loans")
        sheet.set_column(0, len(INPUTS) + len(FORMULAS) - 1, 16)
        sheet.write_row(0, 0, [*INPUTS, *FORMULAS], book.add_format({"bold": True}))
        for row in range(1, loans + 1):
            amount = draw.randrange(10_000, 400_000, 500)
            rate = draw.randrange(200, 900) / 10_000
            months = 12 * draw.randint(5, 30)
            income = None if draw.random() < 0.02 else draw.randrange(30_000, 200_000, 100)
            sheet.write_row(row, 0, [amount, rate, months, income])
            for column, formula in enumerate(FORMULAS.values(), start=len(INPUTS)):
                sheet.write_formula(row, column, formula.format(r=row + 1, z=loans + 1), None, "")


def write_plan(path: Path) -> None:
    """The model of docs/analysis.md: five years of a new product."""
    entries = {
        "price": ("Price of a unit", 25),
        "unit_cost": ("Cost of a unit", 14),
        "units": ("Units in year 1", 10_000),
        "growth": ("Yearly growth", 0.08),
        "investment": ("Investment", 200_000),
        "rate": ("Discount rate", 0.1),
        "worth": ("Net present value", "=NPV(rate,Years!B3:F3)-investment"),
    }
    with xlsxwriter.Workbook(path) as book:
        summary, years = book.add_worksheet("Summary"), book.add_worksheet("Years")
        summary.set_column(0, 0, 20)
        for row, (name, entry) in enumerate(entries.items()):
            summary.write_row(row, 0, entry)
            book.define_name(name, f"=Summary!$B${row + 1}")
        years.write_row("A1", ["Year", *(f"Year {year}" for year in range(1, 6))])
        years.write_row("A2", ["Units", "=units", *(f"={c}2*(1+growth)" for c in "BCDE")])
        years.write_row("A3", ["Profit", *(f"={c}2*(price-unit_cost)-50000" for c in "BCDEF")])


def simulate(program: Path, folder: Path) -> None:
    plan, page = folder / "plan.xlsx", folder / "plan.html"
    write_plan(plan)
    print(f"\nSimulating {plan}, with uncertain sales and costs", flush=True)
    varied = ["--vary", "units=triangular(6000,10000,12000)", "unit_cost=normal(14,1)"]
    options = ["--output", "worth", "--threshold", "0", "--trials", "100000", "-q"]
    command = [str(program), "simulate", str(plan), *varied, *options, "--html", str(page)]
    subprocess.run(command, check=True)
    print(f"\nThe charts are in {page}")


def recalculate(program: Path, source: Path, backend: str) -> dict[str, Any]:
    report = source.with_name(f"report-{backend}.json")
    output = source.with_name(f"{source.stem}-{backend}.xlsx")
    options = ["--backend", backend, "--report", str(report)]
    command = [str(program), "recalc", str(source), "-o", str(output), *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    figures: dict[str, Any] = json.loads(report.read_text())
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the filldown program")
    parser.add_argument("folder", type=Path, help="where the workbooks and reports go")
    parser.add_argument("--rows", type=int, default=20_000)
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    source = args.folder / "loans.xlsx"
    print(f"Writing {source}: {args.rows:,} loans, {len(FORMULAS)} formula columns", flush=True)
    write_loan_book(source, args.rows)
    subprocess.run([args.program, "devices"], check=True)

    runs = {
        "OpenCL": recalculate(args.program, source, "opencl"),
        "OpenCL again": recalculate(args.program, source, "opencl"),
        "CPU": recalculate(args.program, source, "cpu"),
    }
    print(f"\n{'Group':<18}{'Ran on':<8}Formula")
    for group in runs["OpenCL"]["groups"]:
        print(f"{group['range']:<18}{group['backend']:<8}{group['formula']}")
    print(f"\n{'Run':<14}{'OpenCL cells':>13}{'CPU cells':>11}{'Programs built':>16}", end="")
    print(f"{'Load ms':>9}{'Recalc ms':>11}{'Save ms':>9}")
    for name, run in runs.items():
        cells = run["cells"]
        print(f"{name:<14}{cells['opencl']:>13,}{cells['cpu']:>11,}", end="")
        print(f"{run['programs']['built']:>16}{run['load_ms']:>9.1f}", end="")
        print(f"{run['recalc_ms']:>11.1f}{run['save_ms']:>9.1f}")
    print("\nAn OpenCL run's time includes starting the driver and building or loading programs.")
    print(f"For the plans and kernels: {args.program} explain {source}")
    simulate(args.program, args.folder)

    if runs["OpenCL"]["cells"]["opencl"] == 0:
        print("Nothing ran through OpenCL.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
