"""Django projects: each app's migrations in the order of their graph, or its models if it has none."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from waypost.code.schema import changes as c
from waypost.code.schema.django_files import USER_MODEL, Field, Migration, Model, migration_in, models_in, settings_in
from waypost.code.schema.django_state import State
from waypost.code.schema.lineage import lineages
from waypost.code.schema.ordering import CYCLE, dependency_order, natural
from waypost.code.schema.scan import MIGRATIONS, MODELS, Description, Scan, common_folder, enclosing, grouped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.schema.database import Step

_MIGRATION = r"(.*?)/?(?<![^/])migrations/[^/_~][^/]*\.py"
_MODELS = r"(.*?)/?(?<![^/])models(/.*)?\.py"
_MODEL_BASES = r"^(models\.)?Model$|\bAbstract(Base)?User$"
_PLAIN_BASES = ("Model", "object", "Generic", "ABC")


def descriptions(scan: Scan) -> Iterator[Description]:
    files = [file for file in scan.like("*migrations/*.py") if _app(_MIGRATION, file.path)]
    migrations = scan.read(files, migration_in)
    if not migrations and not scan.holding(".py", "django.db"):
        return
    models, shown = _models(scan, {_app(_MIGRATION, path) for path in migrations if scan.paths.covers(path)})
    settings = scan.read(scan.like("*apps.py") + scan.holding(".py", USER_MODEL, "DEFAULT_AUTO_FIELD"), settings_in)
    project_of = partial(enclosing, scan.folders_with("manage.py"))
    for root, paths in grouped([*migrations, *sorted(shown)], project_of).items():
        project = _Project({path: found for path, found in settings.items() if project_of(path) == root})
        project.migrate({path: migrations[path] for path in paths if path in migrations})
        project.declare(models, shown.intersection(paths))
        kind = MIGRATIONS if paths[0] in migrations else MODELS
        yield Description("Django", kind, common_folder(paths), project.steps())


def _models(scan: Scan, migrated: set[str]) -> tuple[dict[str, list[Model | c.Change]], set[str]]:
    """The files that may hold models or their bases, and which of them are those of apps without migrations."""
    files = [file for file in scan.like("*models.py", "*models/*.py") if _app(_MODELS, file.path)]
    own = [file for file in files if _app(_MODELS, file.path) not in migrated and scan.paths.covers(file.path)]
    shown = {path for path, found in scan.read(own, models_in).items() if any(map(_has_bases, found))}
    return scan.read(files + scan.holding(".py", "abstract.Meta.models"), models_in) if shown else {}, shown


def _has_bases(found: Model | c.Change) -> bool:
    return isinstance(found, Model) and bool(found.bases)


def _app(pattern: str, path: str) -> str:
    """The app's folder, or nothing if the path does not fit."""
    found = re.fullmatch(pattern, path)
    return found[1] or "." if found else ""


class _Project:
    def __init__(self, settings: dict[str, dict[str, str]]) -> None:
        self._settings = settings
        shared = {name: value for found in settings.values() for name, value in found.items()}
        auto_field = shared.get("DEFAULT_AUTO_FIELD") or shared.get("default_auto_field", "AutoField")
        self._state = State(shared.get(USER_MODEL, "auth.User"), auto_field.rpartition(".")[2])
        self._raw: list[Step] = []
        self._declared: set[int] = set()

    def steps(self) -> list[Step]:
        """Migrations do not make the tables of unmanaged models, and do not know their keys."""
        steps = list(self._raw)
        for (app, _), model in self._state.models.items():
            if model.options.get("managed", True) or id(model) in self._declared:
                steps += self._state.steps(app, model)
        return steps

    def _label(self, folder: str) -> str:
        return self._settings.get(posixpath.normpath(f"{folder}/apps.py"), {}).get("label", posixpath.basename(folder))

    def migrate(self, migrations: dict[str, Migration]) -> None:
        apps = {path: self._label(_app(_MIGRATION, path)) for path in migrations}
        order, cuts = dependency_order(_needs(migrations, apps))
        self._raw += [(path, c.unclear(1, CYCLE)) for path in cuts]
        for path in order:
            for operation in migrations[path].operations:
                change = operation if isinstance(operation, c.Change) else self._state.apply(apps[path], operation)
                self._raw += [(path, change)] if change else []

    def declare(self, files: dict[str, list[Model | c.Change]], shown: set[str]) -> None:
        self._raw += [(path, each) for path in sorted(shown) for each in files[path] if isinstance(each, c.Change)]
        classes = [each for found in files.values() for each in found if isinstance(each, Model)]
        for model, ancestors, outside in lineages(classes):
            has_fields = any(each.fields for each in (model, *ancestors))
            is_model = any(has_fields or re.search(_MODEL_BASES, base) for base in outside)
            if model.path in shown and is_model and not model.options.get("abstract"):
                app = str(model.options.get("app_label", "")) or self._label(_app(_MODELS, model.path))
                self._state.add(app, whole := _with_inherited(model, ancestors, self._state.auto_field))
                self._declared.add(id(whole))
                strangers = [base for base in outside if base.rpartition(".")[2] not in _PLAIN_BASES]
                self._raw += [(model.path, c.unclear(model.line, f"the fields of {base}")) for base in strangers]


def _needs(migrations: dict[str, Migration], apps: dict[str, str]) -> dict[str, list[str]]:
    """A squashed migration stands in for those that it replaces."""
    by_name: dict[tuple[str, str], str] = {}
    for path in sorted(migrations, key=natural):
        by_name.setdefault((apps[path], "__first__"), path)
        by_name[apps[path], "__latest__"] = by_name[apps[path], posixpath.basename(path).removesuffix(".py")] = path

    def linked(path: str, link: str) -> list[str]:
        return [by_name[app, name] for app, name in migrations[path].links[link] if (app, name) in by_name]

    squashed = {old: path for path in migrations for old in linked(path, "replaces") if old != path}
    needs: dict[str, list[str]] = {path: [] for path in migrations if path not in squashed}
    for path in needs:
        needs[path] += [
            each for each in (squashed.get(old, old) for old in linked(path, "dependencies")) if each in needs
        ]
        for later in linked(path, "run_before"):
            needs.get(squashed.get(later, later), []).append(path)
    return needs


def _with_inherited(model: Model, ancestors: list[Model], auto_field: str) -> Model:
    """Abstract parents give their fields. A concrete one keeps its own, and is pointed at."""
    fields: dict[str, Field] = {}
    parent = next((each for each in ancestors if each.bases and each.fields and not each.options.get("abstract")), None)
    givers = [each for each in ancestors if each.options.get("abstract") and (not parent or each.name in model.bases)]
    for each in (*reversed(givers), model):
        fields |= each.fields
    if not any(field.primary or field.parts for field in fields.values()):
        link = {f"{parent.name.lower()}_ptr": Field("OneToOneField", primary=True, to=parent.name)} if parent else {}
        fields = (link or {"id": Field(auto_field, primary=True)}) | fields
    return Model(model.path, model.line, model.name, model.bases, fields, model.options)
