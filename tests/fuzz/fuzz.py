"""Runs the fuzzers, one after another. Each goes on from the corpus that it last left in build/address/fuzz."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import ROOT, TARGETS

BUILD = ROOT / "build/address"
# One input may take this much, as the sanitizers make it some twenty times slower.
LIMITS = ["-timeout=60", "-rss_limit_mb=4096", "-max_len=8192"]


def replay(target):
    """Runs the inputs that once failed. Says whether they all pass."""
    inputs = sorted((ROOT / "tests/fuzz/regressions" / target).glob("*"))
    done = subprocess.run([BUILD / f"fuzz_{target}", *LIMITS, "-runs=0", *inputs], capture_output=True, check=False)
    if done.returncode:
        sys.stderr.buffer.write(done.stderr)
    print(f"{target}: {len(inputs)} regression inputs {'FAIL' if done.returncode else 'pass'}", flush=True)
    return done.returncode == 0


def fuzz(target, seconds, more_seeds):
    """Says whether it found nothing."""
    folder = BUILD / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    seeds, words = TARGETS[target]()
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))
    with tempfile.TemporaryDirectory() as seed_folder, open(folder / "log", "wb") as log:
        for number, seed in enumerate(seeds):
            Path(seed_folder, str(number)).write_bytes(seed)
        options = [*LIMITS, "-dict=dictionary", f"-max_total_time={seconds}", "-print_final_stats=1"]
        command = [BUILD / f"fuzz_{target}", *options, "corpus", seed_folder, *more_seeds]
        # Noting the stack of each allocation is slow. Running a finding again gives it.
        environment = {"ASAN_OPTIONS": "malloc_context_size=2", **os.environ}
        status = subprocess.run(command, cwd=folder, env=environment, stderr=log, check=False).returncode
    report = (folder / "log").read_text(errors="replace")
    inputs = sum(map(int, re.findall(r"number_of_executed_units: *(\d+)", report)))
    print(f"{target}: {inputs:,} inputs, {f'a FINDING; see {folder}/log' if status else 'no finding'}", flush=True)
    for line in re.findall(r"^SUMMARY: .*|Test unit written to .*", report, re.MULTILINE):
        print(f"    {line}")
    return status == 0


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", choices=TARGETS, help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=60, help="for each; 0 only replays tests/fuzz/regressions")
    parser.add_argument("--seeds", type=Path, action="append", default=[], metavar="FOLDER", help="more inputs")
    options = parser.parse_args()
    # As large as the stack that slanglens gives its own threads.
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    seeds = [folder.resolve() for folder in options.seeds]
    passed = [
        replay(target) and (options.seconds == 0 or fuzz(target, options.seconds, seeds))
        for target in options.targets or TARGETS
    ]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
