//! Finds the store in a database, and makes or upgrades it.

use super::client::Client;
use super::settings::Work;
use crate::store::StoreError;

/// The version that postgres.sql makes.
pub const LATEST: i32 = 3;

/// The rule of postgres.sql. The store is in the current schema or, where that is only the role's own, in the first
/// on the search path that has one.
const FIND_STORE: &str = "
    SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE pg_class.oid = to_regclass('toolgate_schema') AND (
      nspname = current_schema() OR current_setting('search_path') LIKE '%$user%' AND current_schema() = current_user
    )";

pub fn bring_up_to_date(client: &mut dyn Client) -> Result<(), StoreError> {
    // An upgrade rewrites the whole log.
    let work = if version(client)?.is_some_and(|version| version < LATEST) { Work::Long } else { Work::Brief };
    client.run(work, include_str!("../postgres.sql"))
}

pub fn readable_version(client: &mut dyn Client) -> Result<i32, StoreError> {
    match version(client)? {
        Some(version @ 1..=LATEST) => Ok(version),
        Some(version) => {
            Err(format!("its schema is version {version}, and this release reads up to version {LATEST}").into())
        }
        None => Err(why_not_found(client)?.into()),
    }
}

fn version(client: &mut dyn Client) -> Result<Option<i32>, StoreError> {
    if client.query(Work::Brief, FIND_STORE, &[])?.is_empty() {
        return Ok(None);
    }
    let rows = client.query(Work::Brief, "SELECT version FROM toolgate_schema", &[])?;
    Ok(Some(rows.first().ok_or("the table toolgate_schema is empty")?.try_get(0)?))
}

fn why_not_found(client: &mut dyn Client) -> Result<String, StoreError> {
    let sql = "SELECT quote_ident(schemaname) FROM pg_tables WHERE tablename = 'toolgate_schema' ORDER BY 1";
    let Some(row) = client.query(Work::Brief, sql, &[])?.into_iter().next() else {
        return Ok("the database holds no toolgate store".into());
    };
    let schema: &str = row.try_get(0)?;
    Ok(format!(
        "the database holds no toolgate store where this role looks. There is one in the schema {schema}: \
         for that, the role needs USAGE on the schema, and a search_path that begins with it"
    ))
}
