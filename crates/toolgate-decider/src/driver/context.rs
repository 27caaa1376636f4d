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

    // Folders keep the names that they were given, since tools use those. Their links are followed at each call.
    let mut disk = Disk::new(&exchange.host, system);
    // Beside a workspace, a relative `cwd` is relative to that, and stays as it is.
    let base = if context.workspace.is_some() { &mut context.workspace } else { &mut context.cwd };
    for folder in [base, &mut context.home].into_iter().flatten() {
        if let Some(cwd) = &machine.cwd
            && !folder.is_empty()
            && !folder.starts_with('~')
            && disk.is_relative(folder)
        {
            *folder = format!("{cwd}/{folder}");
        }
    }

    let walks = disk.follow(machine.protect.iter().map(String::as_str)).await;
    for (file, walk) in machine.protect.iter().zip(walks) {
        protect(context, vec![file.clone()]);
        protect(context, Vec::from_iter(walk.destination()));
    }
}

fn protect(context: &mut Context, files: Vec<String>) {
    for file in files {
        if !context.protected.contains(&file) {
            context.protected.push(file);
        }
    }
}
