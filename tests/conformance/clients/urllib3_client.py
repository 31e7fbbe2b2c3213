"""Usage: urllib3_client.py GET|POST [TIMEOUT_MS]

Makes one call with the settings that the preset names, and exits 7 if it fails.
"""

import os
import sys

import urllib3

method = sys.argv[1]
timeout = int(sys.argv[2]) / 1000 if len(sys.argv) > 2 else None
retries = urllib3.Retry(total=3, backoff_factor=0.5, status_forcelist=[429, 500, 502, 503, 504])
try:
    response = urllib3.request(method, os.environ["RETRYSIM_URL"] + "/charges", retries=retries,
                               timeout=timeout, json={"amount": 4999} if method == "POST" else None)
except urllib3.exceptions.HTTPError as error:
    print(error, file=sys.stderr)
    sys.exit(7)
sys.exit(0 if response.status < 400 else 7)
