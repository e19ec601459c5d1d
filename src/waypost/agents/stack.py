"""The project's languages, frameworks, databases, commands and port: only what its manifests state."""

from __future__ import annotations

import os
import re
import tomllib
from fnmatch import fnmatch
from typing import Any

from waypost.agents import jsonc
from waypost.app.ports import declared_port
from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text
from waypost.base.jsonlines import as_object, dig
from waypost.base.project import Project

# A manifest's name -> its language.
_MANIFESTS = {
    "pyproject.toml": "python",
    "requirements*.txt": "python",
    "Pipfile": "python",
    "setup.py": "python",
    "package.json": "javascript",
    "tsconfig.json": "typescript",
    "go.mod": "go",
    "Cargo.toml": "rust",
    "Gemfile": "ruby",
    "composer.json": "php",
    "pom.xml": "java",
    "build.gradle": "java",
    "build.gradle.kts": "java",
    "*.csproj": "c#",
    "Package.swift": "swift",
    "*compose.y*ml": "",
    "Makefile": "",
    "Rakefile": "",
}
# A name -> the dependencies that show it.
_FRAMEWORKS = {
    "django": "django",
    "flask": "flask",
    "fastapi": "fastapi",
    "next.js": "next",
    "nuxt": "nuxt",
    "react": "react",
    "vue": "vue",
    "svelte": "svelte @sveltejs/kit",
    "angular": "@angular/core",
    "astro": "astro",
    "express": "express",
    "fastify": "fastify",
    "nestjs": "@nestjs/core",
    "rails": "rails",
    "sinatra": "sinatra",
    "laravel": "laravel/framework",
    "symfony": "symfony/framework-bundle",
    "spring": "org.springframework.boot",
    "gin": "github.com/gin-gonic/gin",
    "chi": "github.com/go-chi/chi",
    "echo": "github.com/labstack/echo",
    "axum": "axum",
    "actix": "actix-web",
    "asp.net": "microsoft.net.sdk.web",
}
_DATABASES = {
    "postgresql": "psycopg psycopg2 psycopg2-binary asyncpg pg postgres postgresql postgis github.com/lib/pq "
    "github.com/jackc/pgx tokio-postgres npgsql",
    "mysql": "mysqlclient pymysql mysql mysql2 mariadb mysql-connector-j github.com/go-sql-driver/mysql",
    "sqlite": "aiosqlite apsw sqlite3 better-sqlite3 rusqlite github.com/mattn/go-sqlite3",
    "mongodb": "pymongo motor mongodb mongoose mongoid mongo",
    "redis": "redis ioredis github.com/redis/go-redis",
}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TOOL_COMMANDS = {
    "go.mod": {"test": "go test ./...", "build": "go build ./..."},
    "Cargo.toml": {"test": "cargo test", "build": "cargo build"},
    "pom.xml": {"test": "mvn test", "build": "mvn package"},
    "gradlew": {"test": "./gradlew test", "build": "./gradlew build"},
    "Package.swift": {"test": "swift test", "build": "swift build"},
    ".rspec": {"test": "bundle exec rspec"},
    "phpunit.xml": {"test": "vendor/bin/phpunit"},
    "phpunit.xml.dist": {"test": "vendor/bin/phpunit"},
    "manage.py": {"test": "python manage.py test", "dev": "python manage.py runserver"},
    "artisan": {"test": "php artisan test", "dev": "php artisan serve"},
}
_JOBS = ("test", "lint", "build", "dev")
_NOT_PARTS = ("node_modules", "vendor", "venv", "docs", "doc", "examples", "tests", "test", "dist", "build", "target")


def detect(project: Project) -> tuple[dict[str, Any], list[str]]:
    """Settings by dotted key, and a warning for each manifest that could not be read."""
    languages, dependencies, texts, warnings = [], set(), {}, []
    for file, language in _manifests(project):
        try:
            texts[file] = read_text(project.confine(file), file)
            dependencies |= _dependencies(os.path.basename(file), texts[file])
        except (Refused, tomllib.TOMLDecodeError, RecursionError) as error:
            texts.pop(file, None)
            warnings.append(f"{file} was not used to detect the stack: {error}")
        languages.append(language)
    languages += ["typescript"] * ("typescript" in dependencies)
    languages += ["kotlin"] * any(name.startswith("org.jetbrains.kotlin") for name in dependencies)
    found = {
        "stack.languages": list(dict.fromkeys(filter(None, languages))),
        "stack.frameworks": [name for name, signs in _FRAMEWORKS.items() if dependencies & set(signs.split())],
        "stack.databases": [name for name, signs in _DATABASES.items() if dependencies & set(signs.split())],
        **{f"commands.{job}": command for job, command in _commands(project, texts, dependencies).items()},
        "app.port": declared_port(project),
    }
    return {key: value for key, value in found.items() if value}, warnings


def _manifests(project: Project) -> list[tuple[str, str]]:
    """Those at the root, one folder down, and in a monorepo's packages."""
    folders = ["", *(f"{name}/" for name in sorted(names_in(project.root)) if name not in _NOT_PARTS)]
    for group in ("apps", "packages", "services", "crates"):
        folders += [f"{group}/{name}/" for name in sorted(names_in(os.path.join(project.root, group)))]
    return [
        (folder + name, language)
        for folder in folders[:500]
        if os.access(os.path.join(project.root, folder), os.R_OK)
        for name in sorted(names_in(os.path.join(project.root, folder)))
        for pattern, language in _MANIFESTS.items()
        if fnmatch(name, pattern)
    ]


def _dependencies(name: str, text: str) -> set[str]:
    if name in ("package.json", "composer.json"):
        manifest = as_object(jsonc.loads(text))
        groups = ("dependencies", "devDependencies", "require", "require-dev")
        return {key for group in groups for key in as_object(manifest.get(group))}
    if name in ("pyproject.toml", "Cargo.toml", "Pipfile"):
        return {re.split(r"[^\w.-]", entry.strip())[0].lower() for entry in _declared(tomllib.loads(text), False)}
    patterns = {
        "requirements*.txt": r"^\s{0,9}([\w.-]+)",
        "go.mod": r"^(?:require)?\s{1,9}([\w./-]+?)(?:/v\d+)? v(?!.*// indirect)",
        "Gemfile": r"""^\s{0,9}gem ["']([\w-]+)""",
        "pom.xml": r"<(?:groupId|artifactId)>([\w.-]+)",
        "build.gradle*": r"""["':]([\w.-]+)(?=["':])""",
        "*.csproj": r'(?:Include|Sdk)="([\w.]+)',
        "*compose.y*ml": r"""^\s{0,20}image:\s{0,9}["']?(?:[\w.-]+/)*([\w-]+)""",
    }
    pattern = next((pattern for glob, pattern in patterns.items() if fnmatch(name, glob)), None)
    return {found.lower() for found in re.findall(pattern, text, re.M)} if pattern else set()


def _declared(value: object, inside: bool) -> list[str]:
    """The keys and items below any TOML key that lists dependencies."""
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)] if inside else []
    found = []
    for key, item in value.items() if isinstance(value, dict) else ():
        lists_them = "dependenc" in key or key in ("packages", "dev-packages")
        found += [key] * inside + (_declared(item, inside or lists_them) if key != "optional-dependencies" else [])
    return found


def _commands(project: Project, texts: dict[str, str], dependencies: set[str]) -> dict[str, str]:
    """From the least to the most specific: a tool's standard command, then the project's own scripts and targets."""
    present = set(names_in(project.root))
    rakes_tests = re.search(r"TestTask\.(?:new|create)|Rails\.application\.load_tasks", texts.get("Rakefile", ""))
    commands = {"test": "bundle exec rake test"} if rakes_tests else {}
    for file, standard in _TOOL_COMMANDS.items():
        commands |= standard if os.path.exists(os.path.join(project.root, file)) else {}
    runner = "uv run " if "uv.lock" in present else "poetry run " if "poetry.lock" in present else ""
    python_at_root = any(file.startswith(("pyproject", "requirements", "Pipfile")) for file in texts)
    for tool, job, command in (("pytest", "test", "pytest"), ("ruff", "lint", "ruff check")):
        if python_at_root and (tool in dependencies or f"[tool.{tool}" in texts.get("pyproject.toml", "")):
            commands[job] = runner + command
    manager = next((manager for lock, manager in _PACKAGE_MANAGERS.items() if lock in present), "npm")
    for script, command in _scripts(texts).items():
        job = "dev" if script == "start" and "dev" not in _scripts(texts) else script
        if job in _JOBS and "no test specified" not in str(command):
            commands[job] = f"{manager} run {script}"
    commands |= {job: f"make {job}" for job in _JOBS if re.search(rf"^{job}:(?!=)", texts.get("Makefile", ""), re.M)}
    return commands


def _scripts(texts: dict[str, str]) -> dict[str, Any]:
    return as_object(dig(jsonc.loads(texts.get("package.json", "{}")), "scripts"))
