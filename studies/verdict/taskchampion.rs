//! A replica on SQLite, with the calls that a task manager's commands make. It declares no axis.

use std::collections::BTreeMap;
use taskchampion::storage::AccessMode;
use taskchampion::{Error, Operation, Replica, Server, ServerConfig, SqliteStorage, Status, TaskData, Uuid};

struct Tasks {
    replica: Replica<SqliteStorage>,
    server: Box<dyn Server>,
}

fn uuid(task: u32) -> Uuid {
    Uuid::from_u128(task.into())
}

/// All but the times of day.
fn fields(task: TaskData) -> BTreeMap<String, String> {
    let timeless = task.iter().filter(|(name, _)| !matches!(name.as_str(), "modified" | "end"));
    timeless.map(|(name, value)| (name.clone(), value.clone())).collect()
}

impl Tasks {
    async fn open(folder: &std::path::Path) -> Result<Tasks, Error> {
        let replica = Replica::new(SqliteStorage::new(folder, AccessMode::ReadWrite, true).await?);
        Ok(Tasks { replica, server: ServerConfig::Local { server_dir: folder.into() }.into_server().await? })
    }

    async fn add(&mut self, task: u32, text: &str) -> Result<(), Error> {
        let mut changes = vec![Operation::UndoPoint];
        let mut task = self.replica.create_task(uuid(task), &mut changes).await?;
        task.set_description(text.to_owned(), &mut changes)?;
        task.set_status(Status::Pending, &mut changes)?;
        self.replica.commit_operations(changes).await
    }

    async fn change(&mut self, task: u32, how: fn(&mut TaskData, &mut Vec<Operation>)) -> Result<bool, Error> {
        let Some(mut task) = self.replica.get_task_data(uuid(task)).await? else { return Ok(false) };
        let mut changes = vec![Operation::UndoPoint];
        how(&mut task, &mut changes);
        self.replica.commit_operations(changes).await?;
        Ok(true)
    }

    async fn pending(&mut self) -> Result<std::collections::BTreeSet<Uuid>, Error> {
        Ok(self.replica.pending_task_data().await?.iter().map(TaskData::get_uuid).collect())
    }

    async fn undo(&mut self) -> Result<bool, Error> {
        let latest = self.replica.get_undo_operations().await?;
        self.replica.commit_reversed_operations(latest).await
    }
}

twincheck::calls! {
    suite replica { async candidate: Tasks::open(env.dir()).await? }

    #[weight(3)] async fn add(task: u32, text: &str)?;
    async fn done(task: u32) { it.change(task, |task, all| task.update("status", Some("completed".into()), all)).await? }
    async fn purge(task: u32) { it.change(task, TaskData::delete).await? }
    async fn get_data(task: u32) { it.replica.get_task_data(uuid(task)).await?.map(fields) }
    async fn get(task: u32) { it.replica.get_task(uuid(task)).await?.map(|task| (task.get_status(), task.is_blocked())) }
    async fn history(task: u32) { it.replica.get_task_operations(uuid(task)).await?.len() }
    async fn pending()?;
    async fn unsynced() { it.replica.num_local_operations().await? }
    async fn undo()?;
    async fn gc(renumber: bool) { it.replica.rebuild_working_set(renumber).await? }
    async fn sync() { it.replica.sync(&mut it.server, true).await? }
}

#[test]
fn study() {
    replica().check();
}
