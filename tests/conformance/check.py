"""Holds each real client against what its preset predicts, in each story. Started by ./run."""

import concurrent.futures
import json
import os
import pathlib
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
# No proxy, real key or SDK setting of the user's reaches a client.
ENVIRONMENT = {"PATH": os.environ["PATH"]}
CALL_FAILED = 7
TIMEOUT_MS = 2000
TOLERANCE = "250ms"
METRICS = ["calls", "attempts", "successes", "effects", "duplicate_effects",
           "unacknowledged_effects"]

NODE_PACKAGES = {"openai-node": "openai", "anthropic-node": "@anthropic-ai/sdk",
                 "stripe-node": "stripe", "got": "got", "axios-retry": "axios-retry",
                 "cockatiel": "cockatiel"}
COMMANDS = {
    "curl": ["sh", HERE / "clients/curl_client.sh"],
    "urllib3": [sys.executable, "-B", "-I", HERE / "clients/urllib3_client.py"],
    **{name: ["node", HERE / "clients/node_client.js", name] for name in NODE_PACKAGES},
}

OK = {"status": 200}
STORIES = {
    "two 503s, read": ("GET", [{"status": 503, "repeat": 2}, OK]),
    "endless 500s, read": ("GET", [{"status": 500}]),
    "400, read": ("GET", [{"status": 400}, OK]),
    "409, read": ("GET", [{"status": 409}, OK]),
    "429 with Retry-After, read": ("GET", [{"status": 429, "retry_after": "2s"}, OK]),
    "reset, read": ("GET", [{"fault": "reset"}, OK]),
    "hang, read": ("GET", [{"fault": "hang"}, OK]),
    "500 after the commit": ("POST", [{"status": 500, "commits": True}, OK]),
    "reset after the commit": ("POST", [{"fault": "reset", "commits": True}, OK]),
    "dropped response": ("POST", [{"fault": "drop_response"}, OK]),
}

# The wrong preset must be found out, or agreement with the right one would show nothing.
CONTROLS = [
    ("openai-node", "stripe-node", "500 after the commit", "key"),
    ("openai-node", "stripe-node", "429 with Retry-After, read", "extra_attempt"),
    ("got", "openai-node", "500 after the commit", "missing_attempt"),
    ("urllib3", "got", "two 503s, read", "wait"),
]


def retrysim(*words):
    done = subprocess.run([os.environ["RETRYSIM"], *map(str, words)], env=ENVIRONMENT, timeout=120,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(f"retrysim {words} exited with {done.returncode}:\n{done.stderr}")
    return done


def policy_for(preset, has_timeout):
    policy = {"extends": str(HERE / "clients/curl.json") if preset == "curl" else preset}
    if has_timeout:
        policy["deadline" if preset == "axios-retry" else "timeout"] = f"{TIMEOUT_MS}ms"
    return policy


def play(client, preset, story):
    """The simulator's result, the server's result, and what the client printed."""
    method, script = STORIES[story]
    has_timeout = script[0].get("fault") in ("hang", "drop_response")
    with tempfile.TemporaryDirectory() as folder:
        scenario = pathlib.Path(folder, "scenario.json")
        scenario.write_text(json.dumps({
            "dependencies": {"api": {"latency": "10ms", "idempotency": True, "script": script}},
            "calls": [{"to": "api", "write": method == "POST"}]}))
        policy = pathlib.Path(folder, "policy.json")
        policy.write_text(json.dumps(policy_for(preset, has_timeout)))
        common = [scenario, "-p", policy, "--format", "json"]
        simulated = retrysim("run", *common)
        served = retrysim("serve", *common, "--tolerance", TOLERANCE, "--",
                          *COMMANDS[client], method, *([TIMEOUT_MS] if has_timeout else []))
    return (json.loads(simulated.stdout)["results"][0], json.loads(served.stdout)["results"][0],
            served.stderr)


def mistakes_in(client, story):
    # A busy machine can bend a time, but not the same one in every try, and never a count.
    for _ in range(4):
        predicted, seen, printed = play(client, client, story)
        wrong = [f"{name}: predicted {predicted['metrics'][name]}, saw {seen['metrics'][name]}"
                 for name in METRICS if predicted["metrics"][name] != seen["metrics"][name]]
        if seen["command_exit_code"] != (0 if predicted["metrics"]["successes"] else CALL_FAILED):
            wrong.append(f"the client exited with {seen['command_exit_code']}: {printed}")
        kinds = {departure["kind"] for departure in seen["departures"]}
        if wrong or not kinds or kinds - {"wait", "spacing", "timeout", "left_early"}:
            break
        print(f"again {client}: {story}: {seen['departures'][0]['message']}", flush=True)
    return wrong + [departure["message"] for departure in seen["departures"]]


def missed_by_control(client, preset, story, kind):
    kinds = [departure["kind"] for departure in play(client, preset, story)[1]["departures"]]
    return [] if kind in kinds else [f"expected a departure of kind {kind}, found {kinds}"]


def wrong_version(client):
    """A preset names the version that it models, and that is the one to hold it against."""
    if client == "urllib3":
        import urllib3
        package, version = client, urllib3.__version__
    else:
        package = NODE_PACKAGES[client]
        manifest = HERE / "node_modules" / package / "package.json"
        version = json.loads(manifest.read_text(encoding="utf-8"))["version"]
    shown = json.loads(retrysim("show", client, "--format", "json").stdout)
    described = shown["policy"]["description"]
    return [] if f"{package} {version}" in described else [f"{version} is installed: {described}"]


def main(clients):
    if unknown := set(clients) - set(COMMANDS):
        sys.exit(f"There is no client {', '.join(unknown)}; choose from {', '.join(COMMANDS)}.")
    # The clients mostly sleep, so several share a core.
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        checks = {f"{client}: version": pool.submit(wrong_version, client)
                  for client in clients if client != "curl"}
        for story in STORIES:
            for client in clients:
                checks[f"{client}: {story}"] = pool.submit(mistakes_in, client, story)
        for client, preset, story, kind in CONTROLS:
            if client in clients:
                checks[f"{client} is not {preset}: {story}"] = pool.submit(
                    missed_by_control, client, preset, story, kind)
    failed = {name: check.result() for name, check in sorted(checks.items()) if check.result()}
    for name, mistakes in failed.items():
        print(f"FAIL {name}", *mistakes, sep="\n  ")
    print(f"{len(checks) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(COMMANDS)))
