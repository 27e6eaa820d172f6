//! nginx on loopback, serving a world's folder.

use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::time::Duration;

use aromba_tests::{World, program, write};

pub struct Nginx {
    child: Child,
    pub url: String,
}

impl Nginx {
    pub fn serve(world: &World) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let root = world.root().display();
        let config = format!(
            "daemon off; master_process off; pid {root}/nginx.pid; error_log stderr crit; events {{}}
             http {{ access_log off; sendfile on; server {{ listen {address}; root {root}; }} }}"
        );
        write(world.path("nginx.conf"), config);
        let child = world.command(program("nginx").unwrap()).arg("-c").arg(world.path("nginx.conf")).spawn().unwrap();
        let nginx = Self { child, url: format!("http://{address}") };
        let is_up =
            |_| TcpStream::connect(address).inspect_err(|_| std::thread::sleep(Duration::from_millis(20))).is_ok();
        assert!((0..500).any(is_up), "nginx did not start");
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
