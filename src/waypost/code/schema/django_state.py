"""Django's models as its migrations leave them, and the tables that they stand for.

Django's operations speak of models and fields, and one of them can rename tables and columns in several apps. So they
are applied to models, as Django does, and the tables are derived at the end.
"""

from __future__ import annotations

from waypost.code.schema import changes as c
from waypost.code.schema.django_files import USER_MODEL, Field, Model, Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.schema.database import Step

    Label = tuple[str, str]
    """An app and a model, the latter in lower case."""

_BUILT_IN = {"User": "auth", "Group": "auth", "Permission": "auth", "ContentType": "contenttypes", "Site": "sites"}
_BUILT_IN_TABLES = {("contenttypes", "contenttype"): "django_content_type", ("sites", "site"): "django_site"}


class State:
    def __init__(self, user_model: str, auto_field: str) -> None:
        self.models: dict[Label, Model] = {}
        self.auto_field = auto_field
        self._user_model = user_model
        self._apps_by_class: dict[str, str] = {}
        self._renamed: dict[Label, Model] = {}
        self._apps: dict[int, str] = {}
        self._targets: dict[int, Model | None] = {}
        """By field, the model that it meant when it was made, since the name may later pass to another."""

    def add(self, app: str, model: Model) -> None:
        self.models[app, model.name.lower()] = model
        self._apps[id(model)] = self._apps_by_class[model.name] = app

    def apply(self, app: str, operation: Operation | Model) -> c.Change | None:
        """It gives back a doubt, if there is one."""
        if isinstance(operation, Model):
            self.add(app, operation)
            self._bind(app, operation, *operation.fields.values())
            return None
        label = (app, operation.model.lower())
        if (model := self.models.get(label)) is None:
            return c.unclear(operation.line, f"a change to {operation.model}, which is not defined")
        model.options |= operation.options
        if operation.field:
            model.fields[operation.name] = operation.field
            self._bind(app, model, operation.field)
        elif operation.kind == "RemoveField":
            model.fields.pop(operation.name, None)
        elif operation.kind == "RenameField":
            model.fields = {
                operation.new if name == operation.name else name: each for name, each in model.fields.items()
            }
            model.options[f"renamed {operation.name}"] = operation.new
        elif operation.kind == "DeleteModel":
            del self.models[label]
        elif operation.kind == "RenameModel":
            self._renamed[label] = self.models.pop(label)
            model.name = operation.new
            self.add(app, model)
        return None

    def _bind(self, app: str, model: Model, *fields: Field) -> None:
        for field in fields:
            self._targets[id(field)] = self.models.get(self._label(app, model, field.to)) if field.to else None

    def _label(self, app: str, model: Model, written: str) -> Label:
        given, _, name = {USER_MODEL: self._user_model, "self": model.name}.get(written, written).rpartition(".")
        if not given and (app, name.lower()) not in self.models:
            given = self._apps_by_class.get(name) or _BUILT_IN.get(name, c.COMPUTED)
        return given or app, name.lower()

    def _target(self, app: str, model: Model, field: Field) -> tuple[Label, Model | None]:
        label = self._label(app, model, field.to)
        target = self._targets.get(id(field))
        if not target or self.models.get((self._apps[id(target)], target.name.lower())) is not target:
            target = self.models.get(label) or self._renamed.get(label)
        return ((self._apps[id(target)], target.name.lower()) if target else label), target

    def steps(self, app: str, model: Model) -> Iterator[Step]:
        if model.options.get("proxy"):
            return
        line, table = model.line, self._table((app, model.name.lower()), model)
        body: list[c.Change] = []
        for name, field in model.fields.items():
            if "ManyToMany" in field.type:
                if not field.has_through:
                    yield (model.path, self._join_table(app, model, name, field))
            elif field.parts:
                columns = [_column(part, model.fields.get(part, Field(""))) for part in field.parts]
                body.append(c.SetPrimaryKey(line, table, columns))
            elif field.type != "ForeignObject":
                body.append(c.AddColumn(line, table, _column(name, field), field.type, field.nullable, field.primary))
                if field.to and field.is_constrained:
                    body.append(
                        self._key(line, table, _column(name, field), *self._target(app, model, field), field.to_field)
                    )
        if model.options.get("order_with_respect_to"):
            body.append(c.AddColumn(line, table, "_order", "IntegerField", False))
        yield model.path, c.CreateTable(line, table, body)

    def _join_table(self, app: str, model: Model, name: str, field: Field) -> c.Change:
        ends = [((app, model.name.lower()), model), self._target(app, model, field)]
        line, table = model.line, field.db_table or f"{self._table(*ends[0])}_{name}"
        body: list[c.Change] = [c.AddColumn(line, table, "id", self.auto_field, primary=True)]
        prefixes = ("from_", "to_") if ends[0][0][1] == ends[1][0][1] else ("", "")
        for prefix, (label, end) in zip(prefixes, ends, strict=True):
            body.append(c.AddColumn(line, table, column := f"{prefix}{label[1]}_id", "ForeignKey", False))
            body += [self._key(line, table, column, label, end)] if field.is_constrained else []
        return c.CreateTable(line, table, body)

    def _key(self, line: int, table: str, column: str, label: Label, target: Model | None, field: str = "") -> c.Change:
        if target and target.options.get("proxy"):
            label, target = self._target(label[0], target, Field("", to=target.bases[0] if target.bases else "{?}"))
        if target and field not in target.fields:
            field = str(target.options.get(f"renamed {field}", field))
        end = _column(field, target.fields[field]) if target and field in target.fields else field
        is_built_in = target is None and label[0] in _BUILT_IN.values()
        return c.AddForeignKey(
            line, table, [column], self._table(label, target), [end or "id"] if end or is_built_in else []
        )

    def _table(self, label: Label, model: Model | None) -> str:
        given = str(model.options.get("db_table", "")).replace('"', "") if model else _BUILT_IN_TABLES.get(label)
        return given or "_".join(label)


def _column(name: str, field: Field) -> str:
    return field.column or (f"{name}_id" if field.to else name)
