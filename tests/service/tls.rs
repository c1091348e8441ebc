//! libpq's security parameters, against a real Postgres with certificates made for the test.

use std::path::Path;
use std::process::Stdio;

use crate::support::*;

/// Makes `NAME.key` and `NAME.crt`: an authority's, or with `signer` one for that host or user.
fn certify(folder: &Path, name: &str, signer: Option<&str>) {
    let mut arguments = format!(
        "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN={name} \
        -keyout {name}.key -out {name}.crt"
    );
    arguments.extend(signer.map(|signer| {
        format!(
            " -CA {signer}.crt -CAkey {signer}.key -addext subjectAltName=DNS:{name} -addext basicConstraints=CA:FALSE"
        )
    }));
    stdout(unprivileged("openssl").current_dir(folder).args(arguments.split(' ')), "");
}

#[test]
#[ignore = "needs openssl"]
fn each_parameter_is_honoured_or_refused_by_name() {
    let programs = Database::private().programs();
    let folder = open_folder();
    let path = folder.path();
    for (name, signer) in [("ours", None), ("other", None), ("localhost", Some("ours")), ("app", Some("ours"))] {
        certify(path, name, signer);
    }
    stdout(
        unprivileged(programs.join("initdb")).args(["-N", "-U", "app", "-E", "UTF8", "-D"]).arg(path.join("data")),
        "",
    );
    let rules = "hostssl postgres all 127.0.0.1/32 trust\nhostssl template1 all 127.0.0.1/32 cert\n";
    std::fs::write(path.join("data/pg_hba.conf"), rules).unwrap();
    let port = free_port();
    let settings = format!(
        "-h 127.0.0.1 -p {port} --unix_socket_directories= --fsync=off --ssl=on --ssl_ca_file=../ours.crt \
        --ssl_cert_file=../localhost.crt --ssl_key_file=../localhost.key"
    );
    let mut postgres = unprivileged(programs.join("postgres"));
    postgres.arg("-D").arg(path.join("data")).args(settings.split(' ')).stderr(Stdio::null());
    let _postgres = Process(postgres.spawn().unwrap());

    let create_key = |host: &str, query: &str| {
        let mut command = on_database(&format!("postgres://app@{host}:{port}/postgres?hostaddr=127.0.0.1&{query}"));
        command.current_dir(path).env("HOME", path).args(["keys", "create", "--tenant", "a"]);
        command
    };
    for (host, query) in [
        ("localhost", "sslmode=require&channel_binding=prefer"),
        ("127.0.0.1", "sslmode=require&sslrootcert=ours.crt"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=ours.crt"),
        ("localhost", "sslmode=verify-full&sslrootcert=ours.crt"),
        ("localhost", "sslmode=verify-full&sslrootcert=ours.crt&sslcert=app.crt&sslkey=app.key&dbname=template1"),
    ] {
        stdout(&mut create_key(host, query), "");
    }
    stdout(create_key("localhost", "sslrootcert=system").env("SSL_CERT_FILE", "ours.crt"), "");
    for (host, query, cause) in [
        ("localhost", "sslmode=require&sslrootcert=other.crt", "UnknownIssuer"),
        ("localhost", "sslmode=require&sslrootcert=absent.crt", "absent.crt"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=ours.crt", "not valid for name"),
        ("localhost", "sslrootcert=system", "sslrootcert"),
        ("localhost", "sslmode=require&sslrootcert=system", "needs sslmode=verify-full"),
        ("localhost", "sslmode=verify-ca", "needs sslrootcert"),
        ("localhost", "sslmode=require&channel_binding=require", "channel_binding=require"),
        ("localhost", "sslmode=require&sslcrl=ours.crl", "sslcrl"),
        ("localhost", "sslmod=require", "sslmod"),
    ] {
        let refusal = complaint(&mut create_key(host, query), "");
        assert!(refusal.contains(cause), "{query}: {refusal}");
    }
    assert!(complaint(create_key("localhost", "").env("PGSSLMODE", "verify_full"), "").contains("verify_full"));
    std::fs::create_dir(path.join(".postgresql")).unwrap();
    std::fs::copy(path.join("other.crt"), path.join(".postgresql/root.crt")).unwrap();
    assert!(complaint(&mut create_key("localhost", "sslmode=require"), "").contains("UnknownIssuer"));
}
