// An Express site with planted faults. It prints its port, and then a line for each request.
const express = require("express");

const app = express();
const page = (body) => `<!doctype html><title>Shop</title><script src="/common.js"></script>${body}`;

app.use(express.urlencoded());
app.use((request, reply, next) => {
  console.log(request.method, request.path);
  next();
});

app.get("/common.js", (request, reply) => reply.type("js").send('console.warn("old widget")'));
app.get("/", (request, reply) =>
  reply.send(
    page(`<a href="/cart">Cart</a> <a href="/cart#top">Top</a> <a href="/help">Help</a> <a href="/logout">Bye</a>
      <a href="/items/3?do=x">Delete item</a> <a href="/out">Partner</a> <a href="http://shop.invalid/">Elsewhere</a>`),
  ),
);
app.get("/cart", (request, reply) =>
  reply.send(
    page(`<img src="/missing.png"><script>console.error("no total"); fetch("/api/total");
      Promise.reject(new Error("no coupon")); cart.open()</script>`),
  ),
);
app.get("/help", (request, reply) => reply.send(page('<a href="/calendar/1">Calendar</a>')));
app.get("/calendar/:day", (request, reply) => reply.send(`<a href="/calendar/${+request.params.day + 1}">Next</a>`));
app.get("/out", (request, reply) => reply.redirect(request.query.to ?? "/logout"));
app.get("/logout", (request, reply) => reply.send("Bye"));
app.get("/api/total", (request, reply) => reply.json(request.basket.total));
app.get("/html", (request, reply) => reply.send(request.query.is));
app.get("/endless", (request, reply) => reply.type("html").write("<p>More to come"));
app.get("/hangup", (request) => request.socket.destroy());
app.get("/login", (request, reply) =>
  reply.send('<form method="post"><input name="user"><input name="pin" type="password"><button>Go</button></form>'),
);
app.post("/login", (request, reply) =>
  request.body.pin === "opensesame" ? reply.cookie("sid", "chocolatechip").redirect("/account") : reply.redirect("/login"),
);
app.get("/account", (request, reply) =>
  request.headers.cookie
    ? reply.send('<script>console.error("saw opensesame and " + document.cookie.slice(4))</script>')
    : reply.redirect("/login"),
);

const server = app.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
