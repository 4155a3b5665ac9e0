//! Finds the tables of a manifest.

use toml::Table;

pub const ORDINARY: &str = "dependencies";

pub const FOR_TESTS: &str = "dev-dependencies";

pub const DEPENDENCIES: [&str; 3] = [ORDINARY, FOR_TESTS, "build-dependencies"];

/// The table at these keys, which is made if need be.
pub fn at<'a>(table: &'a mut Table, keys: &[&str]) -> &'a mut Table {
    keys.iter().fold(table, |table, key| {
        let value = table.entry(*key).or_insert(Table::new().into());
        if !value.is_table() {
            *value = Table::new().into();
        }
        value.as_table_mut().expect("just made one")
    })
}

/// Shows `edit` each table of dependencies.
pub fn each_list(manifest: &mut Table, edit: &mut dyn FnMut(&mut Table)) {
    for (key, table) in manifest.iter_mut().filter_map(|(key, value)| Some((key.as_str(), value.as_table_mut()?))) {
        match key {
            _ if DEPENDENCIES.contains(&key) || key == "replace" => edit(table),
            "workspace" => each_list(table, edit),
            "target" => {
                table.iter_mut().filter_map(|(_, value)| value.as_table_mut()).for_each(|table| each_list(table, edit))
            }
            "patch" => table.iter_mut().filter_map(|(_, value)| value.as_table_mut()).for_each(&mut *edit),
            _ => {}
        }
    }
}
