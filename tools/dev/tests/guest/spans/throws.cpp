// SPDX-License-Identifier: GPL-2.0
// Of 30 calls, 10 throw to their caller, and 10 catch what they throw themselves.
#include <cstdio>
#include <stdexcept>

namespace shop {
__attribute__((noipa)) void check(bool fine)
{
	if (!fine)
		throw std::runtime_error("no");
}

__attribute__((noipa)) int order(int i)
{
	check(i % 3 != 0);
	try {
		check(i % 3 != 1);
	} catch (const std::exception &) {
		return 100;
	}
	return 1;
}
}

int main()
{
	int sum = 0;

	for (int i = 0; i < 30; i++) {
		try {
			sum += shop::order(i);
		} catch (const std::exception &) {
			sum += 10000;
		}
	}
	printf("%d\n", sum);
}
