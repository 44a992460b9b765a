"""Cues for Chinese, in both scripts."""

import re
from functools import partial

from bookgist.offline.cues.base import Cues, any_of, set_of

_any = partial(any_of, before="", after="")
_GLOSS = r"[\s”」\"]{0,2}(?:[(（][^)）]{1,60}[)）])?\s?"

CHINESE = Cues(
    leaning=any_of(
        """[他她它这那其此该但而又也且故遂乃亦皆便却](?!说) 因此 所以 于是 然而 然后 不过 否则 另外 同时 例如
        比如 举个 并且 随后 接着 原来 上述 以上""",
        before=r"^\W*",
        after="",
    ),
    pronoun=_any("他 她 它 这些 这个 这种 这样 此"),
    signpost=_any(r"[第表图]\s?\d 参见 参阅 请见 详见 如下 下列 下面 以下 上面 上述 本章 本节 本文档"),
    walkthrough=_any("我 现在 这里 ^注意 ^提示 ^如果 ^[虽即]"),
    narration=_any("他 她 曰 [说笑问]道 我(?!们)"),
    fate=_any("死[于了] 病[故逝] 去世 遇害 结婚 嫁 娶 投降 爱上"),
    event=_any("杀[了死] 决定 发现 逃 救 终于"),
    gesture=_any("看了看 点了?点头 笑 似乎 也许"),
    claim=_any("重要 关键 主要 核心 基本 目的 总之 因为 优点 通常"),
    method=_any("通过 使用 用于 用来 需要 必须 允许 提供 实现 方法 组成"),
    reason=re.compile(r"，(?:这?是)?因为"),
    subject=re.compile(r"\W*(?:所谓的?|原来|一个|在[^，]{1,14}[中里上]，)?\W*"),
    copula=re.compile(_GLOSS + r"(?:就?是指|指的是|就?是(?![否在不由从被]|通过|非常|很|可以)|，?即是|者，)"),
    predicate=re.compile(
        _GLOSS + r"(?:用于|用来|提供|包含|包括|表示|负责|由|(?:命令|程序|工具|软件包)(?:是|用|提供))"
    ),
    naming=re.compile(r"(?:[称叫][之其]?[为作做]|所谓的?|名叫|，表?字)\W{0,2}$"),
    apposition=re.compile(r"，?表?字|，(?:乃|一[个位种名]|即)"),
    role=_any("字 人， 之[子弟女妻] [父母]亲 儿子 女儿 妻子 丈夫 朋友"),
    plain=set_of(
        """时候 问题 情况 方法 方式 东西 事情 地方 方面 部分 内容 例子 示例 列表 结果 过程 功能 信息 名称 名字
        时间 工作 原因 技巧 接下来 注意 提示 警告 说明 小心 建议 大家 众人 先生 夫人 左右 眼睛 声音
        样子 心里 令人 东南 西北 东北 西南 马上"""
    ),
    word_length=1.6,
)
