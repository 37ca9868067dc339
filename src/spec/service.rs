//! The keys of a function that is a web service's operation, and `[service]`, which such functions share.

use std::sync::Arc;

use toml_edit::Item;

use super::Text;
use super::location::Location;
use super::param::Inputs;
use super::reader::{Reader, Table, data, variant};
use super::runtime::SHARED_SERVICE_KEYS;
use crate::lang::Value;
use crate::service::{Access, Endpoint, Library, OVERRIDE, Pages, Parameters, Reading, Source, path_of};

/// What `[service]` says, and the descriptions read so far.
#[derive(Clone, Default)]
pub struct Services {
    access: Access,
    ignore: Vec<String>,
    soap_headers: Option<Value>,
    library: Arc<Library>,
}

impl Services {
    pub fn read(reader: &mut Reader<'_>, root: &Table<'_>) -> Self {
        let usual =
            Self { access: Access { folder: reader.folder.clone(), ..Access::default() }, ..Self::default() };
        let Some(item) = root.get("service") else { return usual };
        let table = reader.table(item, "`[service]`", SHARED_SERVICE_KEYS);
        with_own(reader, &usual, &table)
    }

    /// `key` is `wsdl`, `openapi` or `http`.
    pub fn location(
        &self,
        reader: &mut Reader<'_>,
        table: &Table<'_>,
        key: &str,
        own: Location,
        Inputs { params, fixed }: Inputs<'_>,
    ) -> Location {
        let Some(text) = reader.text(table, key) else { return own };
        let Services { mut access, ignore, soap_headers, library } = with_own(reader, self, table);
        if access.expand(OVERRIDE).is_ok_and(|url| !url.is_empty()) {
            (access.url, access.start, access.is_redirected) = (Some(OVERRIDE.into()), Vec::new(), true);
        }
        let operation = reader.string(table, "operation").unwrap_or(own.symbol);
        let (written, port) = (text.content.clone(), reader.string(table, "port"));
        let (symbol, source) = match key {
            "http" => (written.clone(), Source::Plain(written)),
            _ => (operation.clone(), Source::Described { location: written, operation, port }),
        };
        let reading = Reading {
            format: reader.typed(table, "parse", "\"json\" or \"text\"", |item| variant(item.as_str()?)),
            select: reader.text(table, "select").map(|text| path_of(&text.content)).unwrap_or_default(),
            ignore: ignore.iter().map(|field| path_of(field)).filter(|path| !path.is_empty()).collect(),
            pages: pages(reader, table),
            most_pages: Arc::default(),
        };
        let endpoint = Endpoint {
            source,
            reading,
            params: params.into_iter().flatten().map(|param| param.name.clone()).collect(),
            fixed: fixed.clone(),
            soap_headers: soap_headers.unwrap_or_else(|| Value::record([])),
            nil: reader.strings(table, "nil").unwrap_or_default(),
            library,
            prepared: Default::default(),
            access,
        };
        Location {
            container: endpoint.access.url.clone().unwrap_or_default(),
            symbol,
            text,
            endpoint: Some(Arc::new(endpoint)),
            ..own
        }
    }
}

/// The shared settings, with those of `table` over them.
fn with_own(reader: &mut Reader<'_>, shared: &Services, table: &Table<'_>) -> Services {
    let mut own = shared.clone();
    let access = &mut own.access;
    for (key, setting) in [("url", &mut access.url), ("ca", &mut access.ca), ("ready", &mut access.ready)] {
        *setting = reader.string(table, key).or(setting.take());
    }
    let is_address =
        |url: &str| ["http://", "https://", "${"].iter().any(|start| url.to_lowercase().starts_with(start));
    if table.get("url").and_then(Item::as_str).is_some_and(|url| !is_address(url)) {
        reader.report(table.key_place("url"), "`url` must start with http:// or https://");
    }
    for (key, pairs) in [("headers", &mut access.headers), ("query", &mut access.query)] {
        let read = |item: &Item| {
            let text = |value: Value| {
                (!matches!(value, Value::List(_) | Value::Record(_)))
                    .then(|| value.as_text().map_or_else(|| value.to_string().to_lowercase(), String::from))
            };
            item.as_table_like()?
                .iter()
                .map(|(name, value)| Some((name.to_string(), text(data(value))?)))
                .collect::<Option<Vec<_>>>()
        };
        let what = "a table of strings, such as { Authorization = \"Bearer ${TOKEN}\" }";
        pairs.extend(reader.typed(table, key, what, read).unwrap_or_default());
    }
    let rate = |item: &Item| data(item).as_f64().filter(|rate| *rate >= 0.001);
    access.rate = reader.typed(table, "rate", "a number of requests a second, above 0", rate).or(access.rate);
    if table.get("start").and_then(Item::as_str).is_some_and(|text| text.contains(' ')) {
        let help =
            "write the program and each argument apart: [\"uvicorn\", \"app:app\", \"--port\", \"{port}\"]";
        reader.advise(
            table.key_place("start"),
            "`start` is a list, since no shell splits it",
            help.to_string(),
        );
    }
    access.start = reader.strings(table, "start").unwrap_or(access.start.clone());
    own.ignore.extend(reader.strings(table, "ignore").into_iter().flatten());
    own.soap_headers = reader
        .typed(table, "soap_headers", "a table", |item| item.is_table_like().then(|| data(item)))
        .or(own.soap_headers);
    own
}

fn pages(reader: &mut Reader<'_>, table: &Table<'_>) -> Option<Pages> {
    let item = table.get("pages")?;
    if item.as_str().is_some_and(|word| word.eq_ignore_ascii_case("link")) {
        return Some(Pages::Link);
    }
    let own = if item.is_table_like() {
        reader.table(item, "`pages`", &["next", "cursor", "number", "first", "offset"])
    } else {
        Table::default()
    };
    let first = reader.typed(&own, "first", "a whole number", Item::as_integer).unwrap_or(1);
    match ["next", "cursor", "number", "offset"].map(|key| reader.string(&own, key)) {
        [Some(field), None, None, None] => Some(Pages::Next(path_of(&field))),
        [Some(field), Some(name), None, None] => Some(Pages::Cursor(path_of(&field), name)),
        [None, None, Some(name), None] => Some(Pages::Number(name, first)),
        [None, None, None, Some(name)] => Some(Pages::Offset(name)),
        _ => {
            let help = "write \"link\", { next = \"FIELD\" }, { next = \"FIELD\", cursor = \"PARAMETER\" }, \
                { number = \"PARAMETER\" } or { offset = \"PARAMETER\" }";
            reader.advise(
                table.key_place("pages"),
                "`pages` does not say how to find the next page",
                help.to_string(),
            );
            None
        }
    }
}

/// The `params` and `requires` of a function that declares none. `location` learns their names.
pub fn described_params(reader: &mut Reader<'_>, location: &mut Location) -> Option<(Vec<Text>, Vec<Text>)> {
    let endpoint = Arc::make_mut(location.endpoint.as_mut()?);
    if let Source::Plain(_) = endpoint.source {
        return Some(Default::default());
    }
    let found = endpoint
        .operation()
        .and_then(|operation| Parameters::of(&operation, &endpoint.access, &endpoint.fixed));
    let help = (!endpoint.access.start.is_empty())
        .then(|| "`start` runs only after the spec is read, so write `params`, as `mumt init` does".into());
    let Parameters { params, requires, .. } =
        found.map_err(|cause| reader.advise(location.text.place(), cause, help)).ok()?;
    endpoint.params = params.iter().map(|param| param.name.clone()).collect();
    Some((
        params.iter().map(|param| format!("{}: {}", param.name, param.domain).into()).collect(),
        requires.into_iter().map(Text::from).collect(),
    ))
}

/// Another operation of the same service, by its name or as `POST /reset`.
pub fn sibling(own: &Location, text: Text) -> Option<Location> {
    let endpoint = own.endpoint.as_deref()?;
    let is_template =
        text.content.split_once(' ').is_some_and(|(_, url)| url.starts_with('/') || url.contains("://"));
    let source = match &endpoint.source {
        Source::Described { location, port, .. } if !is_template => Source::Described {
            location: location.clone(),
            operation: text.content.clone(),
            port: port.clone(),
        },
        _ => Source::Plain(text.content.clone()),
    };
    let bare = Endpoint {
        source,
        reading: Reading::default(),
        params: Vec::new(),
        fixed: Value::record([]),
        prepared: Default::default(),
        ..endpoint.clone()
    };
    Some(Location { symbol: text.content.clone(), text, endpoint: Some(Arc::new(bare)), ..own.clone() })
}
