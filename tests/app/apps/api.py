"""A FastAPI app with planted faults. It prints its port, and then a line for each request."""

import asyncio
import html
import socket
import sqlite3
import sys

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, StreamingResponse

app = FastAPI(debug=True)
HARDENED = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


@app.get("/health")
def health():
    return {"ok": True}


@app.get("/orders/{order_id}")
def order(order_id: int):
    if order_id == 42:
        raise HTTPException(404)
    return {"total": 100 / (order_id - 1)}


@app.delete("/orders/{order_id}")
def cancel(order_id: int):
    return {}


@app.get("/stock")
def stock(item: str):
    try:
        return sqlite3.connect(":memory:").execute(f"SELECT '{item}'").fetchall()
    except sqlite3.Error as error:
        return {"error": str(error)}


@app.get("/search")
def search(q: str = "", sort: str = ""):
    return HTMLResponse(f"<h1>{q}</h1><p>{html.escape(sort)}</p>", headers={"X-Powered-By": "Shop/2.4.1"})


@app.get("/about")
def about(q: str = ""):
    return HTMLResponse(f"<h1>{html.escape(q)}</h1>", headers=HARDENED)


@app.get("/me")
def me(request: Request):
    shown = [request.headers.get("authorization", "").removeprefix("Bearer "), *request.cookies.values()]
    if not any(shown):
        raise HTTPException(401)
    return JSONResponse({"you": shown, "next": "freshlybaked"}, headers={"Set-Cookie": "sid=freshlybaked; Path=/"})


@app.get("/moved")
def moved(to: str = "/health"):
    return RedirectResponse(to)


@app.get("/logout")
def logout():
    return {}


async def pieces(piece, pause):
    while True:
        yield piece
        await asyncio.sleep(pause)


@app.get("/export")
def export(size: int, pause: float):
    return StreamingResponse(pieces(b"word " * size, pause))


async def logged(scope, receive, send):
    if scope["type"] == "http":
        print(scope["method"], scope["path"], flush=True)
    await app(scope, receive, send)


if __name__ == "__main__":
    listener = socket.create_server((sys.argv[1], 0), family=socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET)
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(logged, log_level="critical")).run([listener])
