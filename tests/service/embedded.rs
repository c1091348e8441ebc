use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::*;

fn in_folder(folder: &Path) -> Command {
    let mut command = essaylens();
    command.env("ESSAYLENS_DATA_DIR", folder);
    command
}

fn query(folder: &Path, sql: &str) -> Vec<String> {
    Database::sql_as(stdout(in_folder(folder).arg("database"), "").trim().parse().unwrap(), sql).unwrap()
}

#[test]
fn a_first_start_is_durable_private_and_has_samples_that_one_call_removes() {
    let parent = tempfile::tempdir().unwrap();
    // Closed to other users, and on Linux too long for a socket's path.
    let folder = parent.path().join(if cfg!(target_os = "linux") { "long name".repeat(14) } else { "data".to_owned() });
    std::fs::DirBuilder::new().mode(0o700).create(&folder).unwrap();
    let server = Server::start(in_folder(&folder));
    assert_eq!(query(&folder, "SHOW fsync; SHOW synchronous_commit; SHOW listen_addresses"), ["on", "on", ""]);
    assert_eq!(folder.join("postgres").metadata().unwrap().permissions().mode() & 0o077, 0);
    let body = eventually("the curl line is printed", || {
        Some(server.printed().split_once(" -d '")?.1.split_once("'\n")?.0.to_owned())
    });
    let own = server.send_raw("POST", "/v1/essays", "application/json", body).is(201);
    assert!(own["predicted_score"]["value"].is_number());
    assert_eq!(server.ids("").len(), 49);
    assert!(complaint(in_folder(&folder).args(["serve", "--listen", "127.0.0.1:0"]), "").contains("another essaylens"));
    server.call("DELETE", &format!("/v1/essays/{}", own["id"].as_str().unwrap())).is(204);
    server.call("DELETE", "/v1/samples").is(204);

    assert!(server.stop(libc::SIGTERM).success());
    assert!(!folder.join("postgres/data/postmaster.pid").exists());
    let key = stdout(in_folder(&folder).args(["keys", "create", "--tenant", "default"]), "");
    assert_eq!(
        Server::start(in_folder(&folder)).key(key.trim()).get("/v1/prompts").is(200)["items"],
        serde_json::json!([])
    );
}

/// Serves `archive` with `checksum` on loopback, for the two requests of one download.
fn mirror(archive: Vec<u8>, checksum: String) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(2) {
            let request: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let body = if request[0].contains(".sha256") { checksum.as_bytes() } else { &archive };
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(body).unwrap();
        }
    });
    url
}

/// An archive like the real one, whose programs run `prelude` and hand over to the Postgres that the other tests use.
fn archive(prelude: &str) -> Vec<u8> {
    let programs = Database::private().programs();
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    archive.append_dir("postgresql/bin", "/").unwrap();
    for name in ["initdb", "postgres"] {
        let script = format!("#!/bin/sh\n{prelude}\nexec '{}' \"$@\"\n", programs.join(name).display());
        let mut header = tar::Header::new_gnu();
        header.set_size(script.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, format!("postgresql/bin/{name}"), script.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn true_mirror(archive: Vec<u8>) -> String {
    let checksum = hex::encode(Sha256::digest(&archive));
    mirror(archive, checksum)
}

fn create_key_without_postgres(folder: &Path, mirror: &str) -> Command {
    let mut command = in_folder(folder);
    command.env("ESSAYLENS_DATABASE__PROGRAMS", "/nowhere").env("ESSAYLENS_DATABASE__MIRROR", mirror);
    command.env("NO_PROXY", "127.0.0.1").args(["keys", "create", "--tenant", "a"]);
    command
}

#[test]
fn without_postgres_it_downloads_once_or_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    // Like root's home.
    std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o700)).unwrap();
    let archive = archive("");
    let create_key = |mirror: &str| create_key_without_postgres(folder.path(), mirror);
    let refusal = complaint(&mut create_key(&mirror(archive.clone(), "0".repeat(64))), "");
    assert!(refusal.contains(".sha256") && refusal.contains("apt-get install postgresql"), "{refusal}");
    let good = true_mirror(archive);
    for _ in 0..2 {
        assert!(stdout(&mut create_key(&good), "").starts_with("el_"));
    }
    // In a user namespace, which a container may deny, root would own it.
    assert_ne!(folder.path().join("postgres/data").metadata().unwrap().uid(), 0);
}

#[test]
fn a_download_that_lacks_a_library_or_time_zones_names_the_packages() {
    for prelude in [
        "echo 'error while loading shared libraries: libxml2.so.2: cannot open shared object file' >&2; exit 127",
        r#"[ "$1" = --version ] || { echo 'could not open directory "/usr/share/zoneinfo"' >&2; exit 1; }"#,
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mirror = true_mirror(archive(prelude));
        for _ in 0..2 {
            let refusal = complaint(&mut create_key_without_postgres(folder.path(), &mirror), "");
            assert!(refusal.contains("apt-get install libxml2 tzdata"), "{refusal}");
        }
    }
}
