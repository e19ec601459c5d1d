"""Small Django, Flask and FastAPI applications, with prefixes that cross files."""

from tests.code.test_routes import defined_at, listed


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
