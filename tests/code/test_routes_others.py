"""Small Laravel, Rails, Spring and Go applications."""

from tests.code.test_routes import defined_at, listed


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


def test_rails_names_a_nested_parameter_by_the_resource_s_singular(repo):
    nested = "".join(f"  resources :{name} do\n    resources :notes\n  end\n" for name in ("news", "shelves", "status"))
    repo.write("config/routes.rb", f"Rails.application.routes.draw do\n{nested}end\n")

    urls = {each["url"] for each in repo.json("routes")["results"]}

    assert urls >= {"/news/:news_id/notes", "/shelves/:shelf_id/notes", "/status/:status_id/notes"}
