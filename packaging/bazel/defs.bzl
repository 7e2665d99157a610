"""Runs corosize on each C++ source as an action of its own, and checks the merged reports in a test."""

FramesInfo = provider(
    "What corosize found in a target and its dependencies.",
    fields = {"reports": "depset of one report for each source", "sources": "depset of the files that they quote"},
)

# A library that is built apart can stand among the `srcs`.
_DEPENDENCIES = ["deps", "dynamic_deps", "implementation_deps", "srcs"]
_EXTENSIONS = ["C", "c++", "cc", "cpp", "cxx"]
_TOOL = {
    "_config": attr.label(default = Label("//:config"), allow_files = True),
    "_corosize": attr.label(default = Label("//:bin/corosize"), allow_single_file = True),
    "_headers": attr.label(default = Label("//:headers")),
}

# `strip_include_prefix` gives a header a second path. corosize calls a file by the first that it is told.
def _own_path(file):
    return None if "/_virtual_includes/" in file.path else file.path

def _second_path(file):
    return None if _own_path(file) else file.path

def _compiles(target):
    """The action that compiles each C++ source, by that source. Of two, it is the one that a program links."""
    compiles = {}
    for action in target.actions:
        if action.mnemonic != "CppCompile" or "-c" not in action.argv[:-1]:
            continue
        source = action.argv[action.argv.index("-c") + 1]
        is_pic = any([file.basename.endswith(".pic.o") for file in action.outputs.to_list()])
        if source.rpartition(".")[2] in _EXTENSIONS and not (is_pic and source in compiles):
            compiles[source] = action
    return compiles

def _analyze(ctx, source, compile, headers):
    report = ctx.actions.declare_file("_corosize/{}/{}.json".format(ctx.label.name, source))
    inputs = depset(ctx.files._config, transitive = [compile.inputs, headers])
    declared = ctx.actions.args().use_param_file("--declared=%s", use_always = True).set_param_file_format("multiline")
    declared.add(source).add_all(inputs, map_each = _own_path).add_all(inputs, map_each = _second_path)
    options = ctx.actions.args().add_all(["report", source, "--partial", "--fixes", "--format=json", "--root=."])
    options.add_all(["--no-cache", "--jobs=1", "--output", report, "--compiler", compile.argv[0]])
    ctx.actions.run(
        executable = ctx.file._corosize,
        arguments = [options, declared, ctx.actions.args().add("--").add_all(compile.argv[1:])],
        env = compile.env,
        inputs = inputs,
        tools = ctx.attr._headers.files,
        outputs = [report],
        mnemonic = "Corosize",
        progress_message = "Measuring the coroutine frames of " + source.replace("%", ""),
    )
    return report

def _merged(targets, reports = [], sources = []):
    below = [target[FramesInfo] for target in targets if FramesInfo in target]
    return FramesInfo(
        reports = depset(reports, transitive = [info.reports for info in below]),
        sources = depset(sources, transitive = [info.sources for info in below]),
    )

def _aspect(target, ctx):
    values = [getattr(ctx.rule.attr, name, None) for name in _DEPENDENCIES]
    below = [one for value in values if type(value) == "list" for one in value if type(one) == "Target"]
    reports, sources = [], []
    if CcInfo in target and "no-corosize" not in ctx.rule.attr.tags:
        headers = depset(transitive = [one[CcInfo].compilation_context.headers for one in [target] + below if CcInfo in one])
        reports = [_analyze(ctx, source, compile, headers) for source, compile in _compiles(target).items()]
        sources = getattr(ctx.rule.files, "srcs", []) + getattr(ctx.rule.files, "hdrs", [])
        for file in sources:
            if file.is_directory and file.extension in _EXTENSIONS:
                fail("corosize cannot see the sources in the directory {}; tag {} `no-corosize`".format(file.short_path, ctx.label))
    info = _merged(below, reports, sources)
    return [info, OutputGroupInfo(corosize = info.reports)]

corosize_aspect = aspect(implementation = _aspect, attr_aspects = _DEPENDENCIES, attrs = _TOOL)

_SCRIPT = """#!/usr/bin/env bash
set -euo pipefail
mapfile -t reports <{reports}
exec {corosize} check --root=. --declared={declared} {baseline} "$@" --from "${{reports[@]}}"
"""

def _quoted(file):
    return "'" + file.short_path.replace("'", "'\\''") + "'"

def _short_path(file):
    return file.short_path

def _list(ctx, suffix, files):
    listing = ctx.actions.declare_file(ctx.label.name + suffix)
    lines = ctx.actions.args().set_param_file_format("multiline").add_all(files, map_each = _short_path)
    ctx.actions.write(listing, lines)
    return listing

def _check(ctx):
    info = _merged(ctx.attr.deps, sources = ctx.files._config)
    if not info.reports:
        fail("none of its `deps` compiles a C++ source, so there is nothing to check")
    reports = _list(ctx, ".reports", info.reports)
    declared = _list(ctx, ".declared", info.sources)
    baseline = ""
    if ctx.file.baseline:
        baseline = '--update-baseline --baseline="$BUILD_WORKSPACE_DIRECTORY"/' if ctx.attr.updates else "--baseline="
        baseline += _quoted(ctx.file.baseline)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, _SCRIPT.format(
        corosize = _quoted(ctx.file._corosize),
        reports = _quoted(reports),
        declared = _quoted(declared),
        baseline = baseline,
    ), is_executable = True)
    files = depset([ctx.file._corosize, reports, declared] + ctx.files.baseline, transitive = [info.reports, info.sources])
    return DefaultInfo(executable = script, runfiles = ctx.runfiles(transitive_files = files))

_CHECK = _TOOL | {
    "baseline": attr.label(allow_single_file = True),
    "deps": attr.label_list(aspects = [corosize_aspect]),
    "updates": attr.bool(),
}
_check_test = rule(implementation = _check, attrs = _CHECK, test = True)
_update = rule(implementation = _check, attrs = _CHECK, executable = True)

def corosize_test(name, deps, baseline = None, args = [], **common):
    """A test that runs `corosize check` on some targets and all that they depend on.

    Args:
      name: The test. With a baseline, `bazel run NAME.update` writes that file.
      deps: C++ targets.
      baseline: A file in the workspace. It may be empty until it is first written.
      args: Options of `corosize check`.
      **common: The attributes that every test has.
    """
    _check_test(name = name, deps = deps, baseline = baseline, args = args, **common)
    if baseline:
        _update(name = name + ".update", deps = deps, baseline = baseline, args = args, updates = True, testonly = True, tags = ["manual"])
