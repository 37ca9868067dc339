//! The workers' modules that answer `signatures`, and the scripts that record a run of tests.

use std::env;
use std::path::Path;
use std::process::Command;

use super::launch::modules;

/// These files still share one namespace, which the first module builds.
pub const PYTHON: &str = concat!(
    "workers/python/reflection/signatures.py\0",
    "from mumt.state import *\nfrom ..values import *\nfrom ..errors import *\nfrom ..loading import *\nfrom ..hints import *\n",
    "HANDLERS = {}\n",
    "for name in 'kinds exports snippets literals examples docstrings stubs vocabulary harvest signatures'.split():\n",
    "    exec(compile(__import__.__self__.sources[f'workers.{name}'], '<mumt joined>', 'exec'))\n\0",
    modules!("workers/", ".py":
        "kinds", "exports", "snippets", "literals", "examples", "docstrings", "stubs", "vocabulary", "harvest", "signatures",
    ),
);

/// These files still require the core's modules from their own folder.
pub const NODE: &str = concat!(
    "workers/node/reflection/signatures.js\0",
    "module.exports = { signatures: (request) => require('../../signatures.js')(request, require('../../worker.js')) }\0",
    "workers/worker.js\0module.exports = { ...require('./node/loading.js'), ...require('./node/files.js') }\0",
    "workers/tsconfig.js\0module.exports = require('./node/files.js')\0",
    "workers/classes.js\0module.exports = require('./node/classes.js')\0",
    "workers/closures.js\0module.exports = require('./node/closures.js')\0",
    "workers/tokens.js\0module.exports = require('./node/tokens.js')\0",
    "workers/typescript.js\0module.exports = require('./node/typescript.js')\0",
    "workers/values.js\0module.exports = require('./node/values.js')\0",
    modules!("workers/", ".js":
        "declarations", "documents", "examples", "harvest", "jsdoc", "literals", "parameters", "prose", "signatures", "vocabulary",
    ),
);

pub fn record_python(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let known = env::var_os("PYTHONPATH").unwrap_or_default();
    let paths = [folder.into()].into_iter().chain(env::split_paths(&known).filter(|_| !known.is_empty()));
    command.env("PYTHONPATH", env::join_paths(paths).map_err(std::io::Error::other)?);
    std::fs::write(folder.join("sitecustomize.py"), include_str!("../../workers/record.py"))
}

pub fn record_node(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let (script, known) = (folder.join("record.js"), env::var("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", format!("--require {script:?} {known}"));
    std::fs::write(script, include_str!("../../workers/record.js"))
}
