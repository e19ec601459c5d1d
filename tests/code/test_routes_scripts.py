"""Small Express, Fastify and Next.js applications."""

from tests.code.test_routes import defined_at, listed


def test_express_routers(repo):
    routes = listed(
        repo,
        {
            "server.js": """
                const express = require("express");
                const API = "/api";
                const site = express();
                site.use(API, auth, require("./routes"));
                site.get("view engine");
                site.all(["/a", "/b"], (req, res) => res.end());
                require("./health")(site);
            """,
            "health.js": "module.exports = function (x) { x.get('/health', report); };\n",
            "routes/index.js": """
                const { Router } = require("express");
                const users = require("./users");
                const { makeOrders } = require("./orders");
                const all = Router();
                [{ path: "/users", route: users }, { path: "/people", route: users }].forEach((each) => {
                  all.use(each.path, each.route);
                });
                all.use("/orders", makeOrders());
                module.exports = all;
            """,
            "routes/users.js": """
                const r = require("express").Router();
                const controller = require("../controller");
                r.route("/:id").get(auth, controller.show).delete(controller.drop).put(controller.show);
                module.exports = r;
            """,
            "routes/orders.ts": """
                import express from "express";
                export function makeOrders() {
                  const orders = express.Router();
                  orders.post("/", async (req, res) => {});
                  return orders;
                }
            """,
            "controller.js": """
                const show = catchAsync(async () => {});
                function drop() {}
                module.exports = { show, drop };
            """,
        },
    )
    members = {f"{method} /api/{name}/:id" for method in ("GET", "DELETE", "PUT") for name in ("users", "people")}
    assert set(routes) == {"ANY /a", "ANY /b", "GET /health", "POST /api/orders", *members}
    assert defined_at(routes["GET /api/users/:id"]) == "controller.js:1"
    assert defined_at(routes["DELETE /api/users/:id"]) == "controller.js:2"


def test_fastify_plugins_and_autoload(repo):
    routes = listed(
        repo,
        {
            "app.ts": """
                import Fastify from "fastify";
                import books from "./books.js";
                const server = Fastify();
                server.register(async (v1) => { v1.register(books, { prefix: "/books" }); }, { prefix: "/v1" });
                server.register(autoload, { dir: join(__dirname, "auto"), options: { prefix: "/x" } });
            """,
            "books.ts": """
                export default async function (f) {
                  f.get<{ Params: P }>("/:id", { schema }, async () => ({}));
                  f.route({ method: ["PUT", "PATCH"], url: "/:id", async handler() {} });
                }
            """,
            "auto/teams/_team/index.js": "module.exports = async (fastify) => { fastify.post('/join', join) }\n",
        },
    )
    assert set(routes) == {"GET /v1/books/:id", "PUT /v1/books/:id", "PATCH /v1/books/:id", "POST /x/teams/:team/join"}


def test_next_files(repo):
    routes = listed(
        repo,
        {
            "web/src/app/(shop)/api/items/[id]/route.ts": """
                export async function GET() {}
                export const DELETE = guard(async () => {});
                export const dynamic = "force-dynamic";
                function PUT() {}
            """,
            "web/src/app/api/auth/[...all]/route.ts": "export const { GET, POST } = handlers;\n",
            "web/src/app/api/test/route.js": "const h = () => {};\nexport { h as POST };\n",
            "web/src/app/_drafts/route.ts": "export function GET() {}\n",
            "web/pages/api/posts/index.js": "export default function handler(req, res) {}\n",
            "web/pages/about.js": "export default function About() {}\n",
        },
    )
    assert set(routes) == {
        "GET /api/items/[id]",
        "DELETE /api/items/[id]",
        "GET /api/auth/[...all]",
        "POST /api/auth/[...all]",
        "POST /api/test",
        "ANY /api/posts",
    }
