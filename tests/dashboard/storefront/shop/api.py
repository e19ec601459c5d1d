from fastapi import FastAPI
from shop.cart import Cart

app = FastAPI()


@app.get("/health")
def health():
    return {"ok": True}


@app.get("/orders/{order_id}")
def order(order_id: int):
    return {"total": Cart([]).total()}


@app.post("/orders")
def place_order():
    return {}


@app.delete("/orders/{order_id}")
def cancel(order_id: int):
    return {}


@app.put("/cart/{line}")
def change_line(line: int):
    return {}


@app.get("/search")
def search(q: str = ""):
    return []


@app.get("/me")
def me():
    return {}
