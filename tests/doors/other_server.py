"""An MCP server to proxy: `other_server.py LOG [legacy] [http PORT] [stubborn]`. It notes its process id in LOG."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import anyio
import mcp_types as types
import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.responses import Response

NAMES = ["echo", "rich", "rows", "fail", "look", "slow", "freeze", "die", "ask", "count", "cancelled"]
CANCELLED = []
FORM = {"type": "object", "properties": {"decision": {"type": "string"}}}
RICH = {
    "content": [
        {"type": "text", "text": "é" * 2_000_000, "annotations": {"priority": 0.5}},
        {"type": "image", "data": "aGk=", "mimeType": "image/png"},
        {"type": "resource_link", "uri": "shop://cart", "name": "cart"},
    ],
    "structuredContent": {"total": 3, "note": None},
}


def note(pid):
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        print(pid, file=log)


async def list_tools(context, params):
    tools = [types.Tool(name=name, description=f"Does {name}.", input_schema={"type": "object"}) for name in NAMES]
    tools[2].output_schema = None if "legacy" in sys.argv else {"type": "array"}
    tools[0].input_schema["properties"] = {"anything": {} if "legacy" in sys.argv else True}
    is_first_page = not (params and params.cursor)
    return (
        types.ListToolsResult(tools=tools[:4], next_cursor="2")
        if is_first_page
        else types.ListToolsResult(tools=tools[4:])
    )


async def call_tool(context, params):
    text = json.dumps(params.arguments)
    match params.name:
        case "rich":
            return types.CallToolResult.model_validate(RICH | {"_meta": {"shop/trace": "7"}})
        case "rows":
            return types.CallToolResult(content=[types.TextContent(text="[1, 2]")], structured_content=[1, 2])
        case "look":
            headers = dict(context.request.headers) if context.request else {}
            text = json.dumps(
                {"env": dict(os.environ), "argv": sys.argv, "headers": headers, "state": params.request_state}
            )
        case "slow":
            try:
                await anyio.sleep(600)
            finally:
                CANCELLED.append(params)
        case "cancelled":
            text = str(len(CANCELLED))
        case "freeze":
            time.sleep(600)
        case "die":
            print("fatal: out of carts", file=sys.stderr, flush=True)
            os._exit(7)
        case "count":
            await context.session.report_progress(1, 2, "half")
        case "ask" if "legacy" in sys.argv:
            text = str(await context.session.elicit_form("Approve the spec?", FORM))
        case "ask":
            form = types.ElicitRequestFormParams(message="Approve the spec?", requested_schema=FORM)
            return types.InputRequiredResult(
                input_requests={"gate": types.ElicitRequest(params=form)}, request_state="1"
            )
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=params.name == "fail")


async def over_stdio(server):
    if "legacy" in sys.argv:
        probe = json.loads(os.read(0, 1 << 16))
        print(json.dumps({"jsonrpc": "2.0", "id": probe["id"], "error": {"code": -32601, "message": "no"}}), flush=True)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


def over_http(server):
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        headers = dict(scope.get("headers", ()))
        is_too_new = "legacy" in sys.argv and headers.get(b"mcp-method") == b"server/discover"
        is_stranger = scope["type"] == "http" and headers.get(b"authorization") != b"Bearer open sesame"
        await (Response(status_code=401 if is_stranger else 400) if is_stranger or is_too_new else app)(
            scope, receive, send
        )

    listener = socket.create_server(("127.0.0.1", int(sys.argv[sys.argv.index("http") + 1])))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])


if __name__ == "__main__":
    note(os.getpid())
    other = Server("other", on_list_tools=list_tools, on_call_tool=call_tool)
    if "http" in sys.argv:
        over_http(other)
    elif "stubborn" in sys.argv:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note(subprocess.Popen(["sleep", "600"]).pid)
        print("A banner that is not JSON", flush=True)
        anyio.run(over_stdio, other)
        time.sleep(600)
    else:
        anyio.run(over_stdio, other)
        os._exit(0)  # tearing the SDK down would take half a second
