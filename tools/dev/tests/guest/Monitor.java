// SPDX-License-Identifier: GPL-2.0
// Eight threads that compute inside one monitor.
public class Monitor {
	static final Object account = new Object();
	static long balance;

	public static void main(String[] args) {
		for (int i = 0; i < 8; i++)
			new Thread(() -> {
				for (;;)
					synchronized (account) {
						for (int n = 0; n < 300000; n++)
							balance = balance * 31 + n;
					}
			}, "teller-" + i).start();
		System.out.println("ready");
	}
}
