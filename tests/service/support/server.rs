use std::process::{Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::{Client, Database, Process, eventually, signal};

pub struct Server {
    pub client: Client,
    process: Process,
    output: NamedTempFile,
}

impl Server {
    /// A service of its own, with the sample prompt and no essays.
    pub fn with_prompt() -> (Self, Database) {
        let database = Database::new();
        let server = database.serve();
        server.put_prompt();
        (server, database)
    }

    pub fn start(command: Command) -> Self {
        Self::start_on(command, "127.0.0.1:0")
    }

    pub fn start_on(mut command: Command, listen: &str) -> Self {
        let output = NamedTempFile::new().unwrap();
        let append = || std::fs::File::options().append(true).open(output.path()).unwrap();
        let mut process = Process(
            command
                .args(["serve", "--listen", listen])
                .stdin(Stdio::null())
                .stdout(append())
                .stderr(append())
                .spawn()
                .unwrap(),
        );
        let address = eventually("the service listens", || {
            let printed = std::fs::read_to_string(output.path()).unwrap();
            assert!(process.0.try_wait().unwrap().is_none(), "the service ended: {printed}");
            Some(printed.split_once("\"address\":\"")?.1.split_once('"')?.0.replace("0.0.0.0", "127.0.0.1"))
        });
        Self { client: Client::new(address), process, output }
    }

    /// Its standard output and its log.
    pub fn printed(&self) -> String {
        std::fs::read_to_string(self.output.path()).unwrap()
    }

    pub fn signal(&self, number: libc::c_int) {
        signal(self.process.0.id(), number);
    }

    pub fn stop(mut self, number: libc::c_int) -> ExitStatus {
        self.signal(number);
        self.process.0.wait().unwrap()
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
