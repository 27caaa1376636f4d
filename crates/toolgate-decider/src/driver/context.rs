//! Completes the context of a `start` with what the host knows of its machine.

use toolgate_protocol::{Context, Machine, Platform, System};

use super::disk::Disk;
use super::exchange::Exchange;

pub async fn complete(context: &mut Context, machine: &Machine, exchange: &Exchange) {
    let platform = *context.platform.get_or_insert(exchange.disk.map_or(Platform::Posix, System::platform));
    // A session that names another platform is about another machine's paths.
    let Some(system) = exchange.disk.filter(|system| system.platform() == platform) else {
        return protect(context, machine.protect.clone());
    };
    if system == System::Macos {
        context.case_sensitive.get_or_insert(false);
    }
    if context.home.is_none() {
        context.home.clone_from(&machine.home);
    }

    // Folders are pinned to where they lead now, so that an agent cannot move one by changing a link.
    let mut disk = Disk::new(&exchange.host, system);
    let has_workspace = context.workspace.is_some();
    pin(&mut context.workspace, machine.cwd.as_deref(), &mut disk).await;
    pin(&mut context.home, machine.cwd.as_deref(), &mut disk).await;
    // Beside a workspace, a relative `cwd` is relative to that, and stays as it is.
    let base = if has_workspace { None } else { machine.cwd.as_deref() };
    pin(&mut context.cwd, base, &mut disk).await;

    let walks = disk.follow(machine.protect.iter().map(String::as_str)).await;
    for (file, walk) in machine.protect.iter().zip(walks) {
        protect(context, vec![file.clone()]);
        protect(context, Vec::from_iter(walk.destination()));
    }
}

/// Puts in a folder's place where it leads. A relative one begins at `base`, and `~` is left to the session.
async fn pin(folder: &mut Option<String>, base: Option<&str>, disk: &mut Disk<'_>) {
    let Some(folder) = folder.as_mut().filter(|folder| !folder.is_empty() && !folder.starts_with('~')) else { return };
    if let Some(base) = base
        && disk.is_relative(folder)
    {
        *folder = format!("{base}/{folder}");
    }
    if let Some(destination) = disk.follow_one(folder).await.destination() {
        *folder = destination;
    }
}

fn protect(context: &mut Context, files: Vec<String>) {
    for file in files {
        if !context.protected.contains(&file) {
            context.protected.push(file);
        }
    }
}
