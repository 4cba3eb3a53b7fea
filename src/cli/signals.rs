//! SIGINT, SIGTERM and SIGHUP: they end most commands at once, and cancel a turn.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::protocol::{Cancel, CancelReason, Context, Error, Kind, Result};

/// How long a signalled turn has to record itself. Past that it is left to be found interrupted.
const GRACE: Duration = Duration::from_secs(5);

static EXITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// Exiting with the code, not dying by the signal, shows every caller the same number.
/// Call this while there is one thread.
pub fn exit_on_signals() {
    for signal in handled() {
        let _ = signal_hook::flag::register_conditional_shutdown(signal, exit_code(signal), EXITS_AT_ONCE.clone());
    }
    #[cfg(target_os = "linux")]
    if std::process::id() == 1 {
        leave_an_init_behind();
    }
}

/// PID 1 inherits a container's orphans, and could not collect them without taking the exits of its own children
/// too. So vis goes on in a fork, and PID 1 only collects, passes signals on, and exits as the fork does.
#[cfg(target_os = "linux")]
fn leave_an_init_behind() {
    // SAFETY: the process has one thread, zeroes are valid for these structs, and every pointer is null or to a local.
    unsafe {
        let (mut awaited, mut before, mut received, mut status) = std::mem::zeroed();
        libc::sigemptyset(&mut awaited);
        handled().chain([libc::SIGCHLD]).for_each(|signal| _ = libc::sigaddset(&mut awaited, signal));
        // If the caller left it ignored, it would never come.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut before);
        let vis = libc::fork();
        if vis <= 0 {
            libc::sigprocmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
            return;
        }
        loop {
            while let ended @ 1.. = libc::waitpid(-1, &mut status, libc::WNOHANG) {
                if ended == vis {
                    let by_signal = libc::WIFSIGNALED(status).then(|| 128 + libc::WTERMSIG(status));
                    libc::_exit(by_signal.unwrap_or(libc::WEXITSTATUS(status)));
                }
            }
            match libc::sigwaitinfo(&awaited, &mut received) {
                -1 | libc::SIGCHLD => {}
                // A terminal sends its Ctrl-C to both.
                SIGINT if received.si_code == libc::SI_KERNEL => {}
                signal => _ = libc::kill(vis, signal),
            }
        }
    }
}

/// From now on a signal fires `cancel`.
pub fn cancel_on_signals(cancel: Cancel) -> Result<()> {
    let doing = || "cannot handle signals".into();
    let mut signals = Signals::new(handled()).or_kind(Kind::Io, doing)?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            cancel.cancel(reason(signal));
            std::thread::sleep(GRACE);
            signal_hook::low_level::exit(exit_code(signal));
        }
    };
    std::thread::Builder::new().spawn(wait).or_kind(Kind::Io, doing)?;
    EXITS_AT_ONCE.store(false, Ordering::SeqCst);
    Ok(())
}

/// A SIGINT that `prompt` raises takes effect only after it, so that it can put the terminal back.
pub fn holding_interrupt<T>(prompt: impl FnOnce() -> T) -> T {
    // SAFETY: the set is initialised before it is used, and only this thread's mask changes.
    let mask = |how| unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, SIGINT);
        libc::pthread_sigmask(how, &signals, std::ptr::null_mut());
    };
    mask(libc::SIG_BLOCK);
    let outcome = prompt();
    mask(libc::SIG_UNBLOCK);
    outcome
}

fn handled() -> impl Iterator<Item = i32> {
    [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP))
}

fn is_under_nohup() -> bool {
    // SAFETY: with no new action this only reads the present one, into a zeroed struct of its type.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn reason(signal: i32) -> CancelReason {
    if signal == SIGINT { CancelReason::Interrupt } else { CancelReason::Terminate }
}

fn exit_code(signal: i32) -> i32 {
    Error::from(reason(signal)).kind.exit_code().into()
}
