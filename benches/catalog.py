"""Times `vis ext catalog` with no extension and with ten unchanged ones. Needs scripts/install-mcp-servers."""

import json
import os
import statistics
from pathlib import Path

import harness

RUNS = 200
TOOLS = Path(os.environ.get("VIS_TEST_TOOLS", Path.home() / ".cache/vis-test-tools"))
SERVERS = [TOOLS / "mcp/python/bin/mcp-server-git", TOOLS / "mcp/node/node_modules/.bin/mcp-server-everything"]


def main() -> None:
    binary = harness.parser(__doc__).parse_args().vis
    with (
        harness.scripted(binary, lambda _: harness.text()) as bare,
        harness.scripted(binary, lambda _: harness.text()) as extended,
    ):
        folder = Path(extended.env["HOME"], ".vis/extensions")
        folder.mkdir(parents=True)
        for number in range(10):
            servers = {f"server{number}": {"command": str(SERVERS[number % 2])}}
            (folder / f"server{number}.json").write_text(json.dumps({"mcpServers": servers}))
        extended.run("ext", "check")
        print(f"{len(json.loads(extended.run('ext', 'catalog', '--json')))} entries with ten extensions")
        for flags in ([], ["--json"], ["--format", "md"]):
            pairs = [[vis.wall_ms("ext", "catalog", *flags) for vis in (bare, extended)] for _ in range(RUNS)]
            none, ten = (statistics.median(times) for times in zip(*pairs, strict=True))
            print(f"ext catalog {' '.join(flags):<12} none {none:.2f} ms, ten {ten:.2f} ms, {ten / none:.2f} times")


if __name__ == "__main__":
    main()
