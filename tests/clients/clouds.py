"""Has the official SDKs do what vis does, with the same variables. Each command reads JSON from its argument.

`send` makes a request to a server on loopback, `urls` only builds clients, and `sign` only computes.
"""

import json
import os
import sys
from urllib.parse import urlsplit

import anthropic
import openai
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from openai.providers import bedrock, vertex

env = os.environ


def on_loopback(url):
    assert urlsplit(str(url)).hostname == "127.0.0.1", url
    return url


def claude_client(provider, token):
    if provider == "bedrock":
        return anthropic.AnthropicBedrockMantle()
    if provider == "vertex":
        return anthropic.AnthropicVertex(access_token=token or env["CLOUDSDK_AUTH_ACCESS_TOKEN"])
    if provider == "azure":
        return anthropic.AnthropicFoundry(azure_ad_token_provider=token and (lambda: token))
    return anthropic.Anthropic()


def openai_client(provider, token):
    if provider == "bedrock":
        return openai.OpenAI(provider=bedrock())
    if provider == "vertex":
        token = token or env["CLOUDSDK_AUTH_ACCESS_TOKEN"]
        return openai.OpenAI(provider=vertex(base_url=env.get("VIS_BASE_URL"), token_provider=lambda: token))
    if provider == "azure":
        key = token or env.get("AZURE_OPENAI_AD_TOKEN") or env["AZURE_OPENAI_API_KEY"]
        return openai.OpenAI(base_url=env["AZURE_OPENAI_ENDPOINT"] + "/openai/v1/", api_key=key)
    identity = {
        "identity_provider_id": env["OPENAI_IDENTITY_PROVIDER_ID"],
        "service_account_id": env["OPENAI_SERVICE_ACCOUNT_ID"],
        "provider": openai.auth.k8s_service_account_token_provider(env["OPENAI_IDENTITY_TOKEN_FILE"]),
    }
    client = openai.OpenAI(workload_identity=identity)
    # The client has no argument for this URL.
    client._workload_identity_auth.token_exchange_url = on_loopback(env["OPENAI_TOKEN_EXCHANGE_URL"])
    return client


def send(model, body, token):
    provider, body["model"] = model.split("/", 1)
    body.pop("anthropic_version", None)
    is_claude = "claude" in model
    client = (claude_client if is_claude else openai_client)(provider, token)
    on_loopback(client.base_url)
    with (client.messages if is_claude else client.responses).create(**body) as events:
        list(events)


def urls(regions):
    """For each region, the base URL of each cloud for Claude and then for OpenAI's models."""
    found = []
    for provider, region in regions:
        names = ["AWS_REGION"] if provider == "bedrock" else ["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"]
        env.update(dict.fromkeys(names, region))
        found.append([str(make(provider, None).base_url).rstrip("/") for make in (claude_client, openai_client)])
    return found


def sign(path, headers, body, region):
    """The signature that AWS would expect of this request."""
    names = headers["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    request = AWSRequest("POST", f"http://{headers['host']}{path}", {it: headers[it] for it in names}, body.encode())
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials(env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"]), "bedrock-mantle", region)
    return signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


print(json.dumps({"send": send, "urls": urls, "sign": sign}[sys.argv[1]](**json.loads(sys.argv[2]))))
