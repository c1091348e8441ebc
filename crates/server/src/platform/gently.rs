//! Long work runs below the priority of the rest, so that a short request does not share its core with it.

use learn::Watch;

/// Gives about a sixth of a busy core: long work never starves scoring, and still ends under load.
pub const NICENESS: i32 = 8;
/// A text of more bytes than this takes the time of some tens of essays.
pub const LONG_TEXT: usize = 50_000;

/// Long work gets a thread of its own, since a thread that has lowered its priority may not raise it again.
pub fn gently_if<T: Send>(is_long: bool, work: impl FnOnce() -> T + Send) -> T {
    if !is_long {
        return work();
    }
    let watch = Watch::current();
    let lowered = move || {
        lower_priority(NICENESS);
        watch.attach();
        work()
    };
    std::thread::scope(|scope| scope.spawn(lowered).join()).unwrap_or_else(|cause| std::panic::resume_unwind(cause))
}

/// On Linux a nice value belongs to the thread; elsewhere it would slow the whole process.
pub fn lower_priority(niceness: i32) {
    if cfg!(target_os = "linux") {
        // SAFETY: it touches no memory.
        unsafe { libc::nice(niceness) };
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn niceness() -> i32 {
        // SAFETY: it touches no memory.
        unsafe { libc::nice(0) }
    }

    #[test]
    fn only_the_long_work_is_lowered() {
        let usual = niceness();
        assert_eq!(gently_if(true, niceness), (usual + NICENESS).min(19));
        assert_eq!(gently_if(false, niceness), usual);
    }
}
