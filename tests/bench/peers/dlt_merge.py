"""Merges a folder of JSON lines, a table for each file, with dlt, and prints the seconds taken.

Usage: dlt_merge.py FOLDER DATABASE_URL STRATEGY
"""

import sys
import time
from pathlib import Path

import dlt
import orjson


def resource_of(file, strategy):
    items = list(map(orjson.loads, file.read_bytes().splitlines()))
    return dlt.resource(
        (items[start : start + 1000] for start in range(0, len(items), 1000)),
        name=file.stem,
        primary_key="id",
        write_disposition={"disposition": "merge", "strategy": strategy},
        max_table_nesting=0,
    )


def main(folder, database_url, strategy):
    resources = [resource_of(file, strategy) for file in Path(folder).glob("*.jsonl")]
    pipeline = dlt.pipeline(
        "bench",
        pipelines_dir=str(Path(folder) / "pipelines"),
        destination=dlt.destinations.postgres(database_url),
        dataset_name="mirror",
    )
    began = time.perf_counter()
    pipeline.run(resources, loader_file_format="csv")
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
