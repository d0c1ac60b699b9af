"""`nnviz train --from resnet18` on a folder or zip of photos: accuracy, time and memory."""

import argparse
import json
import resource
import subprocess
import sys

LEAST_ACCURACY, MOST_SECONDS, MOST_MEGABYTES, MOST_EPOCH_SECONDS = 0.93, 60, 1000, 0.1

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    words = ["train", "--from", "resnet18", "--data", parser.parse_args().photos, "--json"]
    command = [sys.executable, "-m", "nnviz", *words]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 10**6
    accuracy, slowest = result["test_accuracy"], max(result["epoch_seconds"][1:])
    print(f"Test accuracy {accuracy:.1%} after {result['epochs']} epochs")
    print(f"{seconds:.1f} s of CPU time, {megabytes:.0f} MB, slowest later epoch {slowest:.4f} s")
    is_quick = seconds < MOST_SECONDS and slowest < MOST_EPOCH_SECONDS
    sys.exit(not (accuracy >= LEAST_ACCURACY and is_quick and megabytes < MOST_MEGABYTES))
