"""Small applications in each framework, with prefixes that cross files."""

from textwrap import dedent


def listed(repo, files):
    """Each route's method and URL, with its handler and where that is defined."""
    for path, text in files.items():
        repo.write(path, dedent(text).lstrip("\n"))
    answer = repo.json("routes")
    assert not answer["warnings"]
    found = {f"{each['method']} {each['url']}": each for each in answer["results"]}
    assert len(found) == len(answer["results"])
    return found


def defined_at(route):
    return f"{route['handler_path']}:{route['handler_line']}"


def test_django_follows_include(repo):
    routes = listed(
        repo,
        {
            "site/urls.py": r"""
                from django.contrib import admin
                from django.urls import include, path, re_path
                from shop import views

                extra = [path("stats/", views.stats)]
                urlpatterns = [
                    path("admin/", admin.site.urls),
                    path("shop/", include("shop.urls")),
                    path("a/", include([path("b/", include((extra, "extra")))])),
                    re_path(r"^posts/(?P<year>[0-9]{4})/(?:page-(\d+)/)?$", views.stats),
                ]
                if DEBUG:
                    urlpatterns += [path("debug/", login_required(views.stats))]
            """,
            "shop/__init__.py": "",
            "shop/urls.py": """
                from django.urls import path
                from . import views
                from .more import urlpatterns as more

                urlpatterns = [path("items/<int:pk>/", views.Item.as_view())] + more
            """,
            "shop/more.py": "from django.urls import path\nurlpatterns = []\nurlpatterns.append(path('more', print))\n",
            "shop/views.py": "def stats(request): ...\n\nclass Item: ...\n",
        },
    )
    assert set(routes) == {
        "ANY /admin/*",
        "ANY /shop/items/<int:pk>/",
        "ANY /shop/more",
        "ANY /a/b/stats/",
        "ANY /posts/<year>/(page-<arg>/)",
        "ANY /debug/",
    }
    item = routes["ANY /shop/items/<int:pk>/"]
    assert (item["path"], item["line"], defined_at(item)) == ("shop/urls.py", 5, "shop/views.py:3")
    assert defined_at(routes["ANY /debug/"]) == "shop/views.py:1"


def test_rest_framework_view_sets(repo):
    routes = listed(
        repo,
        {
            "urls.py": """
                from django.urls import include, path
                from rest_framework import routers
                from views import Books

                router = routers.DefaultRouter()
                router.register(r"books", Books)
                urlpatterns = [path("api/", include(router.urls))]
            """,
            "views.py": """
                from rest_framework import viewsets

                class BaseViewSet(viewsets.ReadOnlyModelViewSet): ...

                class Books(BaseViewSet):
                    def list(self, request): ...

                    @action(detail=True, methods=["post"], url_path="lend-out")
                    def lend(self, request, pk): ...

                class Unused(viewsets.ModelViewSet): ...
            """,
        },
    )
    assert set(routes) == {"GET /api/books/", "GET /api/books/<pk>/", "POST /api/books/<pk>/lend-out/"}
    assert defined_at(routes["GET /api/books/"]) == "views.py:6"


def test_flask_blueprints(repo):
    routes = listed(
        repo,
        {
            "app/__init__.py": """
                from flask import Flask

                def create_app():
                    app = Flask(__name__)
                    from app.api import bp as api
                    from app import pages
                    app.register_blueprint(api, url_prefix="/api")
                    app.register_blueprint(pages.bp)
                    app.add_url_rule("/note", view_func=pages.Note.as_view("note"))
                    return app
            """,
            "app/api/__init__.py": "from flask import Blueprint\nbp = Blueprint('api', __name__, url_prefix='/old')\n",
            "app/api/users.py": """
                from app.api import bp

                @bp.route("/users/<int:id>", methods=["GET", "PUT"])
                @login_required
                def user(id): ...
            """,
            "app/pages.py": """
                import flask
                bp = flask.Blueprint("pages", __name__, url_prefix="/pages/")

                @bp.get("about")
                def about(): ...

                class Note(MethodView):
                    def post(self): ...
            """,
        },
    )
    assert set(routes) == {"GET /api/users/<int:id>", "PUT /api/users/<int:id>", "GET /pages/about", "POST /note"}
    assert defined_at(routes["PUT /api/users/<int:id>"]) == "app/api/users.py:5"


def test_fastapi_router_prefixes_and_constants(repo):
    routes = listed(
        repo,
        {
            "api/config.py": "class Settings:\n    ROOT: str = '/api/v1'\n\nsettings = Settings()\n",
            "api/main.py": """
                from fastapi import FastAPI
                from api.config import settings
                from api.routers import items, users

                app = FastAPI()
                for module in (items, users):
                    app.include_router(module.router, prefix=settings.ROOT)
                app.include_router(users.router, prefix=f"{unknown()}/old")
            """,
            "api/routers/items.py": """
                from fastapi import APIRouter
                id = "not the parameter"
                router = APIRouter(prefix="/items")

                @router.get("")
                async def items(): ...

                @router.delete(path="/{id}")
                async def drop(id): ...
            """,
            "api/routers/users.py": """
                from fastapi import APIRouter
                router = APIRouter()

                @router.api_route("/me", methods=["PATCH"])
                def me(): ...
            """,
        },
    )
    assert set(routes) == {"GET /api/v1/items", "DELETE /api/v1/items/{id}", "PATCH /api/v1/me", "PATCH /${…}/old/me"}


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


def test_laravel_groups_and_resources(repo):
    routes = listed(
        repo,
        {
            "routes/api.php": r"""
                <?php
                use App\Http\Controllers\PhotoController;

                Route::middleware('auth')->prefix('v1')->group(function () {
                    Route::apiResource('albums.photos', PhotoController::class)->except(['update', 'destroy']);
                    Route::group(['prefix' => 'admin'], function () {
                        require __DIR__.'/admin.php';
                    });
                });
            """,
            "routes/admin.php": "<?php\nRoute::match(['get', 'post'], '/run', 'JobController@run');\n",
            "routes/web.php": r"""
                <?php
                Route::controller(\App\Http\Controllers\PhotoController::class)->group(function () {
                    Route::get('/photos/{page?}', 'index')->name('photos');
                });
                Cache::get('/x', 'default');
                Http::post('/y', []);
            """,
            "app/Http/Controllers/PhotoController.php": "<?php\nclass PhotoController {\n  function index() {}\n}\n",
        },
    )
    assert set(routes) == {
        "GET /api/v1/albums/{album}/photos",
        "POST /api/v1/albums/{album}/photos",
        "GET /api/v1/albums/{album}/photos/{photo}",
        "GET /api/v1/admin/run",
        "POST /api/v1/admin/run",
        "GET /photos/{page?}",
    }
    assert defined_at(routes["GET /photos/{page?}"]) == "app/Http/Controllers/PhotoController.php:3"


def test_rails_namespaces_and_resources(repo):
    routes = listed(
        repo,
        {
            "config/routes.rb": """
                Rails.application.routes.draw do
                  root "home#index"
                  concern :likeable do
                    post :like, on: :member
                  end
                  namespace :api do
                    resources :stories, only: %i[index show], concerns: :likeable, shallow: true do
                      collection { get :top }
                      delete :destroy, on: :member
                      resources :comments, only: [:create, :destroy]
                    end
                    resource :profile, except: [:update, :destroy, :create]
                    draw :admin
                  end
                  match "/login" => "sessions#new", via: [:get, :post]
                  mount Sidekiq::Web => "/jobs"
                end
            """,
            "config/routes/admin.rb": "get 'stats(/:year)', to: 'stats#show'\n",
            "config/application.rb": "config.api_only = true\n",
            "app/controllers/api/stories_controller.rb": "class Api::StoriesController\n  def top\n  end\nend\n",
        },
    )
    assert {name: route["handler"] for name, route in routes.items()} == {
        "GET /": "home#index",
        "GET /api/stories": "api/stories#index",
        "GET /api/stories/:id": "api/stories#show",
        "DELETE /api/stories/:id": "api/stories#destroy",
        "GET /api/stories/top": "api/stories#top",
        "POST /api/stories/:id/like": "api/stories#like",
        "POST /api/stories/:story_id/comments": "api/comments#create",
        "DELETE /api/comments/:id": "api/comments#destroy",
        "GET /api/profile": "api/profiles#show",
        "GET /api/stats(/:year)": "stats#show",
        "GET /login": "sessions#new",
        "POST /login": "sessions#new",
        "ANY /jobs/*": "Sidekiq::Web",
    }
    assert defined_at(routes["GET /api/stories/top"]) == "app/controllers/api/stories_controller.rb:2"


def test_spring_controllers(repo):
    routes = listed(
        repo,
        {
            "src/main/resources/application.properties": "server.servlet.context-path=/shop\n",
            "src/main/java/a/Paths.java": 'package a;\nclass Paths { static final String API = "/api"; }\n',
            "src/main/java/a/Pets.java": """
                package a;
                @RestController
                @RequestMapping(Paths.API + "/pets")
                class Pets implements Counting {
                    @GetMapping
                    List<Pet> all() { return null; }

                    @RequestMapping(path = {"{id}", "/by-id/{id}"}, method = RequestMethod.PUT)
                    void save() {}
                }
            """,
            "src/main/java/a/Counting.java": 'interface Counting { @GetMapping(value = "/count") int count(); }\n',
            "src/main/java/a/Bank.java": '@FeignClient("bank") interface Bank { @PostMapping("/pay") void pay(); }\n',
        },
    )
    pets = "/shop/api/pets"
    assert set(routes) == {f"GET {pets}", f"PUT {pets}/{{id}}", f"PUT {pets}/by-id/{{id}}", f"GET {pets}/count"}
    assert defined_at(routes[f"GET {pets}"]) == "src/main/java/a/Pets.java:6"


def test_gin_groups_cross_packages(repo):
    routes = listed(
        repo,
        {
            "main.go": """
                package main
                import ("github.com/gin-gonic/gin"; "example.com/shop/users")
                func main() {
                    r := gin.Default()
                    v1 := r.Group("/v1")
                    {
                        users.NewHandler(db).Register(v1.Group("users"))
                    }
                    for _, each := range modules { each.Routes(v1) }
                    db.Group("name").Find(&rows)
                    resp, err := client.Post("/elsewhere", body)
                }
            """,
            "users/routes.go": """
                package users
                import "github.com/gin-gonic/gin"
                type Handler struct{}
                func NewHandler(db DB) *Handler { return &Handler{} }
                func (h *Handler) Register(g *gin.RouterGroup) { g.GET("/:id", auth(), h.show) }
                func (m Module) Routes(g *gin.RouterGroup) { g.Handle(http.MethodPost, "/login", login) }
            """,
            "users/show.go": "package users\nfunc (h *Handler) show(c *Context) {}\n",
        },
    )
    assert set(routes) == {"GET /v1/users/:id", "POST /v1/login"}
    assert defined_at(routes["GET /v1/users/:id"]) == "users/show.go:2"


def test_chi_and_net_http(repo):
    routes = listed(
        repo,
        {
            "main.go": """
                package main
                import "net/http"
                func main() {
                    mux := http.NewServeMux()
                    mux.HandleFunc("GET /{$}", home)
                    mux.Handle("/api/", logged(http.StripPrefix("/api", api())))
                    mux.Handle("/static/", http.FileServer(files))
                    http.HandleFunc("/ping", ping)
                    http.Get("/not-a-route")
                }
            """,
            "api.go": """
                package main
                import "github.com/go-chi/chi/v5"
                func api() http.Handler {
                    r := chi.NewRouter()
                    r.Route("/books", func(r chi.Router) {
                        r.With(page).Get("/", list)
                        r.Group(func(r chi.Router) { r.Delete("/{id:[0-9]+}", drop) })
                    })
                    r.Mount("/admin", admin())
                    return r
                }
                func admin() chi.Router {
                    r := chi.NewRouter()
                    r.Method("PUT", "/flags", flags)
                    return r
                }
            """,
        },
    )
    assert set(routes) == {
        "GET /",
        "ANY /static/*",
        "ANY /ping",
        "GET /api/books",
        "DELETE /api/books/{id:[0-9]+}",
        "PUT /api/admin/flags",
    }
